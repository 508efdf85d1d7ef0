"""Total the late fees of loans that have not come back."""

from fees import late_fee

DAYS_LATE = {"jigsaw": 9, "trowel": 2, "clamp": 12}


def outstanding(loans):
    return sum(late_fee(days) for days in loans.values())


if __name__ == "__main__":
    print("outstanding", outstanding(DAYS_LATE))
