def magnification(focal_length: float, eyepiece: float) -> float:
    return focal_length / eyepiece


def focal_ratio(focal_length: float, aperture: float) -> float:
    return focal_length / aperture
