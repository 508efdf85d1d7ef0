HOURLY_RATE = 4
HELMET_FEE = 2


def ride_cost(hours):
    return hours * HOURLY_RATE


def with_helmet(price):
    return price + HELMET_FEE


def apply_coupon(price, coupon):
    """Take the coupon off the price."""
    return price + coupon
