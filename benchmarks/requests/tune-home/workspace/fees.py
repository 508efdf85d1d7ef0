def fee(words, rate):
    """The price of an article, rounded to cents."""
    return round(words * rate, 2)
