"""otf2_callpaths.py PROFILE: holds the call paths by rank on standard input (CSV) against the
profile that Score-P wrote in the same run."""
import csv
import sys

ours = {(row["path"].replace(" > ", "/"), row["rank"]): row for row in csv.DictReader(sys.stdin)}
with open(sys.argv[1], newline="") as file:
    theirs = {(row["metric"], row["callpath"], row["location_index"]): float(row["value"])
              for row in csv.DictReader(file)}

assert ours and set(ours) == {key[1:] for key in theirs if key[0] == "visits"}
for place, row in ours.items():
    assert int(row["calls"]) == theirs[("visits", *place)], place
    # The profile has each rank's own clock; the trace's is corrected for drift.
    wanted = theirs[("time", *place)]
    assert abs(float(row["exclusive_s"]) - wanted) < 1e-4 * wanted + 1e-7, (place, row, wanted)
