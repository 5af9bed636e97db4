#!/usr/bin/env bats
load common

python_reads() {
    "$@" --quiet --csv > table.csv
    "$@" --quiet --json > table.json
    python3 "$BATS_TEST_DIRNAME/read_csv.py" table.csv table.json
}

@test "Python's csv module reads each report with no options" {
    for report in messageprofile latency functionprofile callpaths collopprofile loadbalance \
        efficiency waitstates criticalpath rootcause diagnosis; do
        python_reads trreport "--$report" "$DATA/otf2/stencil"
    done
    for report in deviceprofile deviceusage devicewaits devicegaps; do
        python_reads trreport "--$report" "$DATA/tau/opencl-mpi"
    done
    python_reads trinfo "$SAMPLES/ring"
}

@test "it gets back a name with commas, quotes and accents" {
    echo '[{"ph": "X", "pid": 1, "tid": 1, "ts": 0, "dur": 5, "name": "f<a, \"b\">; größe"}]' > odd.json
    python_reads trreport --functionprofile odd.json
    grep -F '"f<a, ""b"">; größe"' table.csv
}
