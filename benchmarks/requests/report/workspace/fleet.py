"""Which boats are free."""

BOATS = ["Otter", "Heron", "Minnow", "Pike"]


def available(taken):
    return [boat for boat in BOATS if boat not in taken]


def is_overdue(minutes_late):
    return minutes_late >= 30
