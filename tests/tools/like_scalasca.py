#!/usr/bin/env python3
"""Compares the JSON of trreport, on standard input, with Scalasca's results for the same trace.

Usage: trreport --json --waitstates --criticalpath TRACE | like_scalasca.py scalasca.csv
Prints the cells that differ by over a microsecond and 0.1%, then the number compared."""
import csv
import json
import sys
from collections import Counter

PATTERNS = {
    "mpi_latesender": "late_sender",
    "mpi_latereceiver": "late_receiver",
    "mpi_barrier_wait": "wait_barrier",
    "mpi_wait_nxn": "wait_nxn",
    "mpi_latebroadcast": "late_broadcast",
    "mpi_earlyreduce": "early_reduce",
    "mpi_finalize_wait": "wait_finalize",
    "critical_path": "critical_path",
}


def scalasca_cells(path: str) -> Counter:
    cells: Counter = Counter()
    with open(path, newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["metric"] in PATTERNS:
                function = row["callpath"].split("/")[-1]
                cells[PATTERNS[row["metric"]], int(row["rank"]), function] += float(row["seconds"])
    return cells


def own_cells(report: dict) -> Counter:
    cells: Counter = Counter()
    for row in report["waitstates"]:
        cells[row["pattern"], row["rank"], row["function"]] += row["wait_s"]
    for row in report["criticalpath"]:
        if row["function"] != "(outside any call)":  # Scalasca's path leaves that time out
            cells["critical_path", row["rank"], row["function"]] += row["time_s"]
    return cells


def main() -> int:
    theirs = scalasca_cells(sys.argv[1])
    ours = own_cells(json.load(sys.stdin))
    keys = sorted(theirs.keys() | ours.keys())
    wrong = [key for key in keys if abs(ours[key] - theirs[key]) > max(1e-6, theirs[key] / 1000)]
    for key in wrong:
        print(*key, f"{ours[key]:.9f}, but Scalasca has {theirs[key]:.9f}")
    print(len(keys), "cells")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
