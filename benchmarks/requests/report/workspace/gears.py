def gear_ratio(front, rear):
    return front / rear


if __name__ == "__main__":
    print("Ratio:", gear_ratio(44, 16))
