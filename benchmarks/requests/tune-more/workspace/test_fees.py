from fees import late_fee, refund


def test_on_time():
    assert late_fee(0) == 0


def test_early():
    assert late_fee(-2) == 0


def test_late():
    assert late_fee(3) == 120


def test_undamaged():
    assert refund(500, 0) == 500
