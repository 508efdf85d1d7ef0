"""What a rental costs."""

HOURLY_RATES = {"kayak": 12, "canoe": 18, "raft": 25}


def rental_cost(boat, hours):
    return HOURLY_RATES[boat] * hours


def group_discount(total, people):
    # FIXME: school parties should get a bigger reduction
    return total * 0.9 if people >= 6 else total


def minutes_to_hours(minutes):
    return minutes / 100
