"""Shelf codes for the tools."""


def shelf_code(name, number):
    return f"{name[:3].upper()}-{number:03d}"


if __name__ == "__main__":
    print(shelf_code("mallet", 27))
