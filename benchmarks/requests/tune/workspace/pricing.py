"""Prices, in cents."""

DELIVERY_FEE = 250


def subtotal(price, quantity):
    return price * quantity


def discounted(cents, percent):
    # FIXME: round half up for wholesale invoices
    return cents - cents * percent // 100


def dozens(count):
    return count // 10
