#!/usr/bin/env bats
# What trreport says with no option.
load common

# diagnose STATUS TRACE: it must fit a screen.
diagnose() {
    run "-$1" --separate-stderr --keep-empty-lines trreport "${@:2}"
    ((${#lines[@]} <= 24)) || fail "it has ${#lines[@]} lines"
}

@test "uneven work is put down to its rank and function" {
    diagnose 0 "$DATA/otf2/imbalance-static"
    assert_line "The work is unevenly shared: rank 2 computes for 1.603 s, the rest for 401.0 ms."
    assert_line --regexp '^waiting for computation +900.9 ms +56.2% +2 +work_ms +trreport --rootcause$'
    assert_line "Try to move some of work_ms to the ranks that have less."
    refute_output --partial healthy
}

@test "imbalance that moves blames no rank" {
    diagnose 0 "$DATA/otf2/imbalance-moving"
    assert_line --partial "Ranks take turns to work"
    assert_line --regexp '^waiting for computation .* - +work_ms '
}

@test "a run that only communicates is told so" {
    diagnose 0 "$DATA/tau/stencil"
    assert_line --partial "Communication costs most"
    assert_line --regexp '^MPI transfer and overhead .* MPI_Waitall +trreport --messageprofile$'
}

@test "a healthy run is called healthy" {
    trgen --otf2 even --imbalance 0 --steps 100
    diagnose 0 even
    assert_line --partial "The run is healthy"
    refute_line --partial "Try to"
}

@test "every command that a diagnosis names runs" {
    for trace in "$DATA"/otf2/{ring,stencil} "$DATA"/tau/{subcomm,threads} "$DATA/gpu/nvprof.csv"; do
        trreport -q --json "$trace" | jq -r '.diagnosis[].command' | sort -u > commands
        assert [ -s commands ]
        while read -ra words; do
            "${words[@]}" -q "$trace" > /dev/null
        done < commands
    done
}

@test "idle devices keep a run from being called healthy" {
    diagnose 0 "$DATA/tau/opencl-mpi"
    assert_line --partial "MPI is not the limit"
    assert_line --regexp '^Devices work for 81.51 ms each, 55% of the run'
    assert_line "The largest part of that, 99%, is smooth."
    assert_line --regexp '^Hosts wait for them for .* in clFinish.$'
    assert_line --partial "Hosts otherwise spend most time in clBuildProgram"
}

@test "a device log without timestamps gets a diagnosis" {
    printf '%s\n' '# CUDA_PROFILE_LOG_VERSION 2.0' 'method,gputime,cputime' \
        'method=[ memcpyHtoD ] gputime=[ 1000.000 ] cputime=[ 1100.000 ]' \
        'method=[ solve ] gputime=[ 3000.000 ] cputime=[ 9.000 ]' > untimed.log
    diagnose 0 untimed.log
    assert_line --regexp '^kernel +3.000 ms +75.0% +- +solve '
    assert_line --partial "idle time is unknown"
}

@test "a killed job is not judged" {
    diagnose 1 "$DATA/tau/hang-partial"
    assert_line --partial "cannot be judged: the records of 4 of 4 ranks stop before their runs did"
}

@test "a run without MPI, and one rank of a run, are told where their time went" {
    diagnose 0 "$DATA/tau/threads"
    assert_line --partial "No MPI communication was recorded"
    assert_line --partial "This leaves out 3 other threads"
    diagnose 0 --ranks 3 "$DATA/otf2/ring"
    assert_line --partial "The trace holds no other rank"
    assert_line --regexp '^time spent +400.. ms .* work_ms '
}

@test "other people's halo exchanges, with many messages and with one" {
    need_shared stf/public
    diagnose 0 --time 8.2ms: "$SHARED/stf/public/halo-32-single"
    assert_line --partial "Communication costs most"
    diagnose 0 "$SHARED/stf/public/halo-once-32-single"
    assert_line --partial "The run is healthy"
}

@test "a wave solver with three ranks that are slow in turn" {
    need_shared tau/public/wave2d-2017
    diagnose 0 "$SHARED/tau/public/wave2d-2017"
    assert_line "Ranks 5,8-9 cause 88% of the loss in Grid::doOneIteration()."
}

@test "a solver in which half of the ranks take twice as long" {
    need_shared mpe/public/nameless-16.clog2
    diagnose 0 "$SHARED/mpe/public/nameless-16.clog2"
    assert_line --partial "ranks 0-3,12-15 compute for 11.14 s, the rest for 5.709 s"
}

@test "MPI calls that a selection drops do not make a run healthy" {
    diagnose 0 --drop-function MPI_Allreduce "$DATA/otf2/imbalance-static"
    assert_line --partial "cannot be judged: 32 receives or collectives are outside any"
    diagnose 0 --drop-function MPI_Recv "$DATA/otf2/ring"
    refute_line --partial "trreport --criticalpath"
    trgen --otf2 even --imbalance 0 --steps 100
    trfilter --drop-function MPI_Isend even -o part.trs
    run -0 trreport part.trs
    refute_output --partial healthy
    assert_output --partial "MPI calls that a selection left out counts as computation"
    diagnose 0 --drop-function main even
    assert_line --partial "The run is healthy"
}

@test "a rank that causes only part of a loss is not given all of it" {
    diagnose 0 "$DATA/otf2/ring"
    assert_line --regexp '^Rank 3 causes 5[0-9]% of the loss in work_ms.$'
    diagnose 0 "$DATA/otf2/imbalance-static"
    refute_line --partial "of the loss"
}

@test "receives that TAU cannot tell apart are not put down to transfer" {
    diagnose 0 "$DATA/tau/subcomm"
    assert_line --regexp '^MPI time without a cause .* MPI_Wait '
    assert_line "To narrow it down, trace more of the program's own functions."
}

@test "the advice follows the verdict" {
    diagnose 0 "$DATA/mpe/userstates.clog2"
    assert_line --partial "The work is unevenly shared"
    assert_line "Try to move some of MatMult to the ranks that have less."
}
