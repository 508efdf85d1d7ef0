import pytest

from sayso.agents.understanding.items import as_items, item_called, without_items


@pytest.mark.parametrize(
    ("text", "words", "added"),
    [
        ("- [x] Mow the lawn today\n", "wash and dry towels", "- [ ] wash and dry towels"),
        ("1. tea\n2. jam\n", "rice, figs and oats", "3. rice\n4. figs\n5. oats"),
        ("Emma\nDune\n", "Pride and Prejudice", "Pride and Prejudice"),
        ("米\n面\n", "鸡蛋和牛奶", "鸡蛋\n牛奶"),
        ("- tea\n\nThat is all.\n", "rice and figs", "rice and figs"),
        ("a,b\n1,2\n", "3, 4", "3, 4"),
        ("", "rice and figs", "rice and figs"),
    ],
)
def test_new_items_take_the_form_of_the_list(text, words, added):
    assert as_items(text, words, whole=False) == added


@pytest.mark.parametrize(
    ("words", "left"),
    [
        ("the milk", "oat milk\nred pens\nblue pens\n"),
        ("the oat one", "milk\nred pens\nblue pens\n"),
        ("the last one", "milk\noat milk\nred pens\n"),
        ("the pens", "milk\noat milk\nred pens\nblue pens\n"),
        ("remove soy milk", "milk\noat milk\nred pens\nblue pens\n"),
        ("remove the red beans", "milk\noat milk\nred pens\nblue pens\n"),
        ("take the top off the jam", "milk\noat milk\nred pens\nblue pens\n"),
        ("把后天的会删掉", "milk\noat milk\nred pens\nblue pens\n"),
        ("the figs", "milk\noat milk\nred pens\nblue pens\n"),
    ],
)
def test_only_an_item_that_is_clearly_meant_goes(words, left):
    assert without_items("milk\noat milk\nred pens\nblue pens\n", words) == left


@pytest.mark.parametrize(
    ("text", "item"),
    [("1. Ash\n2. Elm\n3. Oak", "Elm"), ("Three names: Ash, Red Elm and Oak.", "Red Elm"), ("Well, it depends.", None)],
)
def test_an_item_of_a_reply_is_found_by_its_place(text, item):
    assert item_called(text, "the second one") == item
