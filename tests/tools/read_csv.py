"""read_csv.py FILE.csv FILE.json: csv, with no options, finds the rows of the JSON's first table."""
import csv
import json
import math
import sys

with open(sys.argv[1]) as file:
    rows = list(csv.DictReader(file))
with open(sys.argv[2]) as file:
    wanted = next(iter(json.load(file).values()))

assert wanted, "the table is empty"
assert len(rows) == len(wanted), (len(rows), len(wanted))
for row, cells in zip(rows, wanted):
    assert list(row) == list(cells), (row, cells)
    for column, value in cells.items():
        if value is None or isinstance(value, str):
            assert row[column] == (value or ""), (row, cells)
        else:
            assert math.isclose(float(row[column]), value, rel_tol=1e-12), (row, cells)
