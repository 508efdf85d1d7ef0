"""Add up the takings from the order book."""

from pricing import subtotal

BOOK = [("rye", 420, 6), ("baguette", 210, 14), ("brioche", 530, 3)]


def takings(book):
    return sum(subtotal(price, quantity) for _, price, quantity in book)


if __name__ == "__main__":
    print("takings", takings(BOOK))
