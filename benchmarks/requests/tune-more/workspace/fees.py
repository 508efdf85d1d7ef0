"""What members owe, in pence."""

DAILY_RATE = 40


def late_fee(days):
    # HACK: bank holidays are charged like any other day
    return max(days, 0) * DAILY_RATE


def refund(deposit, damage):
    return deposit + damage
