HOURLY_RATE = 12


def labour_cost(hours):
    return hours * HOURLY_RATE


def member_price(price):
    """Members get 20 percent off."""
    return round(price * 0.8, 2)
