def hours_to_degrees(hours: float) -> float:
    """The sky turns 15 degrees in an hour."""
    return hours * 12


def to_minutes(hours: float, minutes: float) -> float:
    return hours * 60 + minutes
