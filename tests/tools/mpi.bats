#!/usr/bin/env bats
# trreport-mpi under a real launcher. tests/unit/team.c tries many more shapes and sizes.
load common

PROFILES=(--messageprofile --latency --functionprofile --callpaths --collopprofile --loadbalance)
ALONE='one process does all the work'

setup() {
    need_program trreport-mpi
    cd "$BATS_TEST_TMPDIR" || return
    choose_launcher
}

# on N ARGUMENT...
on() {
    "${LAUNCH[@]}" -n "$1" trreport-mpi "${@:2}" < /dev/null
}

# same_on N STATUS ARGUMENT...: the output, the notices and the status are those of trreport.
same_on() {
    local size=$1 wanted=$2 alone=0 together=0
    shift 2
    trreport "$@" > alone.out 2> alone.err || alone=$?
    on "$size" "$@" > together.out 2> together.err || together=$?
    diff <(sort alone.err) <(sed "/$ALONE/d; s/^trreport-mpi/trreport/" together.err | sort)
    assert_equal "$alone $together" "$wanted $wanted"
    cmp alone.out together.out
    ((wanted == 2)) || [[ -s alone.out ]]
}

@test "any number of processes gives trreport's bytes, also more than the locations" {
    for size in 1 2 3 5; do
        same_on "$size" 0 "${PROFILES[@]}" "$DATA/otf2/requests"
    done
    same_on 4 0 --functionprofile --by thread --csv "$DATA/tau/threads"
    same_on 3 0 --messageprofile --by size --sort bytes --top 2 --json "$DATA/tau/stencil"
}

@test "each format that comes in parts is shared" {
    for trace in "$DATA"/{tau/subcomm,otf2/hybrid,mpe/subcomm-unmerged} "$SAMPLES/a.stf"; do
        same_on 3 0 "${PROFILES[@]}" "$trace"
        run -1 grep "$ALONE" together.err
    done
}

@test "a trace in one piece is read by one process, which says so" {
    for trace in "$DATA"/{mpe/stencil.clog2,mpe/made-up.alog,trs/version-1-requests.trs,gpu/pytorch.json}; do
        same_on 2 0 "${PROFILES[@]}" --deviceprofile "$trace"
        grep "$ALONE" together.err
    done
}

@test "the device reports are those of trreport" {
    same_on 3 0 --deviceprofile "$DATA/tau/opencl-2queues"
    same_on 2 0 --deviceprofile --devicegaps --messageprofile --json "$DATA/tau/opencl-mpi"
    same_on 4 0 --deviceprofile "$DATA/tau/opencl-mpi"
    assert_equal "$(awk '$3 == "kernel" { print $1 }' together.out | sort -u | xargs)" "0 1"
    same_on 2 0 --deviceprofile --ranks 1 "$DATA/tau/opencl-mpi"
    grep "$ALONE, because the selection" together.err
}

@test "a window is judged by the whole trace, not by a share" {
    same_on 3 0 "${PROFILES[@]}" --time 30ms:50ms --ranks 1-2 "$SAMPLES/ring"
    same_on 3 2 --functionprofile --time 1000s: "$SAMPLES/ring"
    same_on 3 0 --messageprofile --time 1000s: "$SAMPLES/ring"
}

@test "damage is said once and gives status 1, whichever process meets it" {
    copy_of "$SAMPLES/ring" run
    truncate -s 3001 run/tautrace.3.0.0.trc
    rm run/events.1.edf
    same_on 3 1 "${PROFILES[@]}" run
    assert_equal "$(grep -c 'tautrace.3.0.0.trc: is cut off' together.err)" 1
    assert_equal "$(grep -c 'events.1.edf: No such file' together.err)" 1
    same_on 2 1 "${PROFILES[@]}" "$DATA/mpe/killed"
}

@test "an error that only the last process meets ends all, and leaves the old output" {
    for rank in 0 1 2 3; do
        trmerge -q "$DATA"/tau/stencil/tautrace."$rank".0.0.trc -o "$rank.trs"
    done
    same_on 3 0 "${PROFILES[@]}" ./*.trs
    truncate -s -8 3.trs
    echo old > report.txt
    same_on 4 2 "${PROFILES[@]}" -o report.txt ./*.trs
    assert_equal "$(cat report.txt)" old
    run -2 "${LAUNCH[@]}" -n 2 env TMPDIR="$PWD/absent" trreport-mpi --latency "$SAMPLES/ring"
    assert_output --partial "$PWD/absent"
}

@test "errors that all processes meet are said once" {
    same_on 3 2 --functionprofile absent
    same_on 3 2 --functionprofile --by tag "$SAMPLES/ring"
    same_on 2 2 --functionprofile -o absent/report.txt "$SAMPLES/ring"
    run -2 on 3 --no-such-option
    assert_equal "$(grep -c 'unrecognized option' <<< "$output")" 1
    run -0 on 3 --version
    assert_equal "${#lines[@]}" 1
    run -2 "${LAUNCH[@]}" -n 1 trreport-mpi --latency "$SAMPLES/ring" : -n 1 trreport-mpi --no-such
    assert_output --partial "another process did not take its command line"
}

@test "what cannot run in several processes says so" {
    run -2 on 2 --functionprofile --waitstates "$SAMPLES/ring"
    assert_output --regexp '^trreport-mpi: error: waitstates cannot run in several processes yet.*loadbalance$'
    run -2 on 2 --html "$SAMPLES/ring"
    assert_output "trreport-mpi: the HTML page cannot be made in several processes yet; use trreport"
    run -2 on 2 --functionprofile
    assert_output --partial "standard input: cannot be read by several processes"
}
