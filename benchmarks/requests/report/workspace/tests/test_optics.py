from skykit.optics import focal_ratio, magnification


def test_magnification():
    assert magnification(1200, 25) == 48


def test_focal_ratio():
    assert focal_ratio(1200, 200) == 6
