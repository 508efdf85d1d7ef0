"""Add up the money from all recorded trips."""

import csv
from pathlib import Path

from pricing import rental_cost


def main():
    with (Path(__file__).parent / "records" / "trips.csv").open(encoding="utf-8") as handle:
        trips = list(csv.DictReader(handle))
    total = sum(rental_cost(trip["boat"], int(trip["hours"])) for trip in trips)
    print(f"Takings: {total} euros")


if __name__ == "__main__":
    main()
