from decimal import Decimal

import pytest

from sayso.agents.abilities.totals import Total, total_in

TRIP = 'id,date,item,amount\n1,2026-03-01,train,£42.10\n2,2026-03-01,hotel,"£1,180"\n3,2026-03-02,train,£0.20\n'


@pytest.mark.parametrize(
    ("table", "question", "total"),
    [
        (TRIP, "How much did I spend in total?", Total("amount", 3, Decimal("1222.30"))),
        (TRIP, "What is the total for trains?", Total("amount", 2, Decimal("42.30"))),
        ("name,miles,hours\na,3,1\nb,4,1\n", "Add up the miles", Total("miles", 2, Decimal(7))),
        ("项目,金额\n火车,40\n午饭,18\n", "一共花了多少钱", Total("金额", 2, Decimal(58))),
    ],
)
def test_a_column_is_added_up(table, question, total):
    assert total_in(table, question) == total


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
        ("", "What is the total?"),
    ],
)
def test_what_is_in_any_doubt_is_left_to_the_model(table, question):
    assert total_in(table, question) is None
