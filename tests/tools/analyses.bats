#!/usr/bin/env bats
# Load balance and the analyses of cause on real tracers' files. The answers are Scalasca's, or
# follow from the programs' source. tests/unit/causal*.c have the properties and the broken cases.
# shellcheck disable=SC2016 # the dollar signs are jq's
load common

ALL=(--loadbalance --efficiency --waitstates --criticalpath --rootcause --diagnosis)

# holds CONDITION ARGUMENT...: a jq condition on trreport's JSON.
holds() {
    trreport -q --json "${@:2}" > report.json
    jq -e 'def near($to; $by): . - $to | fabs <= $by;
        def factor($name): .efficiency[] | select(.metric == $name) | .value;
        def total(f): map(f) | add;
        def work_on_path($rank): .criticalpath
            | map(select(.rank == $rank and (.function | startswith("MPI") | not))) | total(.time_s);
        '"$1" report.json > /dev/null || fail "$1 does not hold for ${*:2}: $(cat report.json)"
}

like_scalasca() {
    trreport -q --json --waitstates --criticalpath "$1" |
        python3 "$BATS_TEST_DIRNAME/like_scalasca.py" "$1/scalasca.csv"
}

costs_add_up() {
    holds '(.waitstates | map(select(.pattern != "wait_finalize")) | total(.wait_s)) as $waiting
        | .rootcause | total(.short_term_s + .long_term_s) | near($waiting; 1e-6)' \
        --waitstates --rootcause "$1"
}

# from_each_tracer PROGRAM CONDITION
from_each_tracer() {
    local tau=$DATA/tau/$1 trace
    [[ -d $tau ]] || tau=$SAMPLES/$1
    for trace in "$tau" "$DATA/mpe/$1.clog2" "$DATA/otf2/$1"; do
        holds "$2" "${ALL[@]}" "$trace"
        costs_add_up "$trace"
    done
}

@test "wait states and the critical path agree with Scalasca" {
    for trace in ring imbalance-static imbalance-moving requests; do
        like_scalasca "$DATA/otf2/$trace"
    done
}

@test "they agree on other people's traces too" {
    need_shared otf2/public
    for trace in subcomms-10 pingpong-papi late-sender-barrier; do
        like_scalasca "$SHARED/otf2/public/$trace"
        costs_add_up "$SHARED/otf2/public/$trace"
    done
}

@test "receives pair in posting order, which finds the 20 ms that Scalasca misses" {
    run -1 like_scalasca "$DATA/otf2/subcomm"
    assert_line --regexp '^late_sender 2 MPI_Wait 0\.0200[0-9]+, but Scalasca has 0\.0+$'
    refute_line --regexp '^(wait_|late_sender [013])'
    costs_add_up "$DATA/otf2/subcomm"
}

@test "the POP factors of Score-P's traces are those of an independent replay" {
    while read -r trace runtime ideal balance communication serialisation transfer; do
        holds "(factor(\"runtime_s\") | near($runtime; 5e-5))
            and (factor(\"ideal_runtime_s\") | near($ideal; 5e-5))
            and (factor(\"load_balance\") | near($balance; 5e-4))
            and (factor(\"communication\") | near($communication; 5e-4))
            and (factor(\"serialisation\") | near($serialisation; 5e-4))
            and (factor(\"transfer\") | near($transfer; 5e-4))" --efficiency "$DATA/otf2/$trace"
    done << END
ring 1.0048 1.0017 0.625 0.399 0.400 0.997
imbalance-static 1.6040 1.6031 0.438 0.999 1.000 0.999
imbalance-moving 1.6065 1.6052 0.995 0.439 0.440 0.999
subcomm 0.1560 0.1501 0.308 0.834 0.866 0.962
END
}

@test "every tracer shows that rank 2 always works longest" {
    from_each_tracer imbalance-static '(factor("load_balance") | near(0.44; 0.01))
        and (work_on_path(2) | near(1.6; 0.02))
        and (.rootcause[0] | .rank == 2 and (.short_term_s | near(3.6; 0.05)))
        and (.loadbalance | all(if .rank == 2 then .compute_s / 4 else .compute_s end | near(0.4; 0.03)))
        and .diagnosis[0].rank == 2'
}

@test "every tracer shows imbalance that moves as serialisation" {
    from_each_tracer imbalance-moving '(factor("load_balance") | near(1; 0.02))
        and (factor("serialisation") | near(0.44; 0.01))
        and .diagnosis[0].rank == null'
}

@test "every tracer shows each rank's part in the ring's critical path" {
    from_each_tracer ring '[range(4) as $rank | work_on_path($rank) | near(0.1 * ($rank + 1); 0.035)]
        | all'
}

@test "the critical path's imbalance sees what the ranks' totals hide" {
    holds '(.criticalpath[0] | .function == "work_ms" and (.imbalance_s | near(0.903; 0.001)))
        and (.loadbalance[] | select(.function == "work_ms") | .balance > 0.99)' \
        --criticalpath --loadbalance --by function "$DATA/otf2/imbalance-moving"
}

@test "the steps of the path follow the token round the ring" {
    holds '.criticalsteps | map(select(.function == "work_ms").rank) == [range(20) % 4]' \
        --criticalpath --by step "$DATA/otf2/ring"
}

@test "load balance over time shows the busy rank move" {
    holds '.loadbalance | map(select(.balance < 0.3).busiest_rank)
        | [foreach .[] as $rank ([]; [.[-1], $rank]; select(.[0] != .[1])[1])] == [range(8) % 4]' \
        --loadbalance --by time "$DATA/otf2/imbalance-moving"
}

@test "load balance names outliers, and adds ranks up by node" {
    run -0 trreport --loadbalance "$DATA/otf2/imbalance-static"
    assert_line "The mean is 44% of the most."
    assert_equal "$(grep ^Outlier <<< "$output" | cut -d';' -f1)" "Outlier: rank 2 computes for 1.603 s"
    holds '.loadbalance | length == 1 and .[0].ranks == 4 and (.[0].compute_s | near(2.8; 0.01))' \
        --loadbalance --by node "$DATA/otf2/imbalance-static"
}

@test "idle helper threads, device queues and the tracer's work are not computation" {
    holds '.loadbalance | map(select(.thread > 0)) | length == 8 and all(.compute_s < 0.001)' \
        --loadbalance --by thread "$DATA/tau/subcomm"
    holds '.loadbalance | all(.thread != 1)' --loadbalance --by thread "$DATA/tau/opencl"
    holds '(.functionprofile | any(.function == "FLUSH" and .exclusive_s > 0))
        and (.loadbalance | length > 0 and all(.function != "FLUSH"))' \
        --functionprofile --loadbalance --by function "$DATA/tau/stencil-flush"
}

@test "MPI time that the trace cannot explain is owned up to" {
    run -0 trreport --efficiency "$DATA/mpe/subcomm.clog2"
    assert_line --regexp '^serialisation +-$'
    assert_output --regexp 'ms of MPI time \(1[0-9]% .* has no cause that the trace records'
}

@test "a pipe, one thread and other reports in the same pass change nothing" {
    trgen --otf2 long --ranks 5 --pattern random --steps 9000 --offset 3000 --drift 100
    for trace in long "$DATA/otf2/stencil" "$DATA/tau/subcomm"; do
        trreport -q --json "${ALL[@]}" "$trace" > file.json
        trmerge -q "$trace" | trreport -q --json "${ALL[@]}" | cmp - file.json
        trreport -q --json --jobs 1 "${ALL[@]}" --messageprofile "$trace" |
            jq 'del(.messageprofile)' | cmp - <(jq . file.json)
    done
}

@test "many ranks need few open files" {
    trgen --tau wide --ranks 300 --steps 4 --offset 2000
    ulimit -n 128
    holds '.loadbalance | length == 300' "${ALL[@]}" wide
    costs_add_up wide
}

@test "a rank that computes outside any call at a window's edges does so up to them" {
    local busy='(.loadbalance[2].compute_s | near(0.4; 0.001)) and .diagnosis[0].rank == 2
        and (factor("load_balance") | near(0.44; 0.01))'
    holds "$busy" "${ALL[@]}" --time 0.15:0.55 "$DATA/mpe/imbalance-static.clog2"
    trfilter -q --time 0.15:0.55 "$DATA/mpe/imbalance-static.clog2" -o part.trs
    holds "$busy" "${ALL[@]}" part.trs
    holds '.loadbalance[2].compute_s | near(0.3; 0.001)' --loadbalance --time 0.2:0.5 part.trs
}

@test "ranks whose calls are missing do not count as idle" {
    need_shared stf/public/allpairs-4-v813
    run -1 trreport --loadbalance "$SHARED/stf/public/allpairs-4-v813"
    assert_output --partial "leaves out 3 of 4 ranks"
    refute_output --partial Outlier
}
