from pricing import group_discount, rental_cost


def test_two_hours_in_a_canoe():
    assert rental_cost("canoe", 2) == 36


def test_small_group_pays_in_full():
    assert group_discount(100, 3) == 100


def test_large_group_pays_less():
    assert group_discount(100, 6) == 90
