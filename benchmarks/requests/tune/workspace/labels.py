"""Print shelf labels."""


def shelf_label(name):
    return f"** {name.upper()} **"


if __name__ == "__main__":
    print(shelf_label("seeded spelt"))
