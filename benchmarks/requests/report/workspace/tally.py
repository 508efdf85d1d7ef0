import csv
from pathlib import Path

rows = csv.DictReader(Path("data/visitors.csv").read_text().splitlines())
total = sum(int(row["adults"]) + int(row["children"]) for row in rows)
print(f"Visitors so far: {total}")
