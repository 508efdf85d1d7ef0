from skykit.clock import hours_to_degrees, to_minutes


def test_hours_to_degrees():
    assert hours_to_degrees(2) == 30


def test_to_minutes():
    assert to_minutes(1, 30) == 90
