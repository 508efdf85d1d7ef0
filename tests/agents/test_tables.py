from decimal import Decimal

import pytest

from sayso.agents.abilities.tables import Finding, row_asked_for, worked_out
from sayso.agents.understanding.rows import as_row, table_in

TRIP = 'id,date,item,amount\n1,2026-03-01,train,£42.10\n2,2026-03-01,hotel,"£1,180"\n3,2026-03-02,train,£0.20\n'
SEEDS = "seed,quantity,price\nkale,12,3\nleek,4,5\npea,4,2\n"


@pytest.mark.parametrize(
    ("table", "question", "total"),
    [
        (TRIP, "How much did I spend in total?", Finding("amount", Decimal("1222.30"), 3)),
        (TRIP, "What is the total for trains?", Finding("amount", Decimal("42.30"), 2)),
        ("name,miles,hours\na,3,1\nb,4,1\n", "Add up the miles", Finding("miles", Decimal(7), 2)),
        ("项目,金额\n火车,40\n午饭,18\n", "一共花了多少钱", Finding("金额", Decimal(58), 2)),
    ],
)
def test_a_column_is_added_up(table, question, total):
    assert worked_out(table_in(table), question) == total


@pytest.mark.parametrize(
    ("table", "question"),
    [
        (TRIP, "What is the total before June?"),
        (TRIP, "What is the total without the hotel?"),
        (TRIP, "How many rows are there in total?"),
        (TRIP, "How much was the hotel?"),
        (TRIP + "4,,Total,£1222.30\n", "What is the total?"),
        (TRIP + "4,,taxi,$9\n", "What is the total?"),
        (TRIP + "4,,taxi,\n", "What is the total?"),
        ("name,miles,hours\na,3,1\n", "What is the total?"),
        ("train,42\nhotel,180\n", "What is the total?"),
        (TRIP, "What did I spend the most on?"),
        (SEEDS, "What do they cost in total?"),
        (SEEDS, "Which is the second cheapest?"),
        ("", "What is the total?"),
    ],
)
def test_what_is_in_any_doubt_is_left_to_the_model(table, question):
    assert worked_out(table_in(table), question) is None


@pytest.mark.parametrize(
    ("question", "label"),
    [
        ("Which seed do we have the fewest of?", "leek, pea"),
        ("What is the most expensive?", "leek"),
        ("哪个最便宜", "pea"),
    ],
)
def test_the_row_that_stands_out_is_found(question, label):
    assert worked_out(table_in(SEEDS), question).label == label


@pytest.mark.parametrize(
    ("words", "row"),
    [("bean, price 1 and quantity 9", "bean,9,1"), ("bean, 9, 1", "bean,9,1"), ("bean, price 1", "bean, price 1")],
)
def test_a_new_row_takes_the_columns_order(words, row):
    assert as_row(SEEDS, words) == row


@pytest.mark.parametrize(
    ("question", "row"),
    [
        ("How many leeks do we have?", "leek: quantity 4, price 5"),
        ("What would 3 leeks cost?", None),
        ("How many?", None),
    ],
)
def test_a_row_is_looked_up(question, row):
    assert row_asked_for(table_in(SEEDS), question) == row


def test_only_rows_with_the_whole_word_are_added():
    assert (
        worked_out(table_in("kind,amount\ntransport,2\ntransfer,90\n"), "What is the total for transport?").amount == 2
    )


def test_a_cell_that_starts_like_a_column_stays_whole():
    assert as_row("book,author\n", "Book ends, Authority") == "Book ends,Authority"
