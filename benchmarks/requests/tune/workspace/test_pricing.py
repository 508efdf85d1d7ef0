from pricing import discounted, subtotal


def test_subtotal():
    assert subtotal(200, 3) == 600


def test_discount():
    assert discounted(1000, 15) == 850


def test_no_discount():
    assert discounted(1000, 0) == 1000
