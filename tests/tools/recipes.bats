#!/usr/bin/env bats
# Runs the recipes as they stand in tracefmt-recipes(7).
load common

# recipe N
recipe() {
    awk -v wanted="$1" '/^```/ { inside = !inside; next } inside && ++count == wanted' "$ROOT/man/tracefmt-recipes.7.scd"
}

# cook N TRACE [STATUS]: runs it with a copy of TRACE as run/.
cook() {
    [[ -e run ]] || { mkdir run && cp -r "$2"/* run; }
    run "-${3:-0}" bash -c "$(recipe "$1")"
}

@test "there are ten" {
    assert [ -n "$(recipe 10)" ]
    assert [ -z "$(recipe 11)" ]
}

@test "1: Perfetto" {
    cook 1 "$SAMPLES/ring"
    run -0 python3 "$ROOT/tests/tools/perfetto_check.py" run run.pftrace
    assert_output --partial "messages 20"
}

@test "2: where the time went" {
    cook 2 "$DATA/otf2/imbalance-static"
    assert_line -n 2 --regexp '^MPI_Allreduce '
    assert_line --regexp '^rank +compute +mpi'
}

@test "3: whom all wait for" {
    cook 3 "$DATA/otf2/imbalance-static"
    assert_line -n 2 --regexp '^ +[0-3] +work_ms '
    assert_equal "$(cut -c4 <<< "${lines[2]}")" "$(trreport --json --loadbalance run | jq '.loadbalance | max_by(.compute_s).rank')"
}

@test "4: a part" {
    mkdir run
    python3 -c 'import json; print(json.dumps([dict(ph="X", pid=rank, tid=0, name=name, ts=second * 10**6 + start, dur=length)
        for rank in range(20) for second in range(60) for name, start, length in (("tiny", 0, 5), ("solve", 9, 10**5))]))' > run/trace.json
    cook 4
    trfilter --time 40:42 --ranks 0-15 --function solve run -o wanted.trs
    run -0 python3 "$ROOT/tests/tools/perfetto_check.py" wanted.trs part.pftrace
    assert_output --partial "calls 32,"
}

@test "5: more files than may be open" {
    trgen --ranks 200 --steps 1 --tau run
    ulimit -n 100
    cook 5
    assert_equal "$(fact_of ranks run.trs)" 200
}

@test "6: traffic" {
    cook 6 "$SAMPLES/ring"
    assert_equal "$(sed -n 2p pairs.csv | cut -d, -f1-4)" "0,1,5,5000"
    assert_equal "$(sed -n 2p sizes.csv | cut -d, -f1-4)" "512,1023,5,5000"
}

@test "7: efficiency" {
    cook 7 "$DATA/otf2/imbalance-static"
    assert_line --regexp '^load_balance +(0\.43|43)'
}

@test "8: a slower run fails" {
    mkdir run
    ln -s "$DATA/otf2/ring" before
    ln -s "$DATA/otf2/imbalance-static" after
    cook 8 "" 1
    assert_line --regexp '^runtime_s .* exceeded$'
}

@test "9: skewed clocks" {
    mkdir run && cp "$DATA/mpe/ring-skewed.clog2" run
    cook 9
    assert_line "note: messages arrive before they are sent"
    run -0 trcheck repaired.trs
    refute_output --partial "arrive before"
}

@test "9: a killed job" {
    cook 9 "$DATA/tau/hang-partial" 1
    assert_line "fault: the trace ends before the job did"
    assert_equal "$(fact_of calls repaired.trs)" 40
}

@test "10: conversions" {
    cook 10 "$SAMPLES/ring"
    assert_equal "$(matrix_of out.otf2)" "$(matrix_of run)"
    assert_equal "$(head -c 12 out.slog2 | tail -c 10)" "SLOG 2.0.6"
}
