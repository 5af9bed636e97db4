"""otf2_regions.py FOLDER: holds the function profile on standard input (CSV) against the
expected-regions.csv there, which counts ticks and comes from otf2-print."""
import collections
import csv
import pathlib
import subprocess
import sys

folder = pathlib.Path(sys.argv[1])
facts = dict(line.split(": ", 1) for line in (folder / "expected.txt").read_text().splitlines()
             if ": " in line)
nanoseconds_a_tick = 1e9 / int(facts["ticks_per_second"])

ours = collections.defaultdict(collections.Counter)
for row in csv.DictReader(sys.stdin):
    ours[row["function"]].update(calls=int(row["calls"]),
                                 inclusive=int(row["inclusive_s"].replace(".", "")),
                                 exclusive=int(row["exclusive_s"].replace(".", "")))

faults = []
with open(folder / "expected-regions.csv", newline="") as file:
    for row in csv.DictReader(file):
        name, calls = row["region"], int(row["calls"])
        if name.startswith("_Z"):
            name = subprocess.check_output(["c++filt", name], text=True).strip()
        got = ours.pop(name, collections.Counter())
        if got["calls"] != calls:
            faults.append(f"{name}: {got['calls']} calls, not {calls}")
        for column in ("inclusive", "exclusive"):
            if row.get(f"{column}_ticks"):
                wanted = int(row[f"{column}_ticks"]) * nanoseconds_a_tick
                # Each end of a call, and of the calls within it, is rounded to a nanosecond.
                slack = calls if column == "inclusive" else int(facts["events"]) / 2
                if abs(got[column] - wanted) > slack:
                    faults.append(f"{name}: {column} {got[column]} ns, not {wanted:.0f}")
faults += [f"{name}: not expected" for name in ours]
sys.exit("\n".join(faults) or None)
