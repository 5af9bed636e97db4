#!/usr/bin/env bats
# PERFETTO_BUNDLE names a folder with Perfetto's trace_processor.wasm and engine_bundle.js.
load common

need_processor() {
    need_shared tools/perfetto-sql.js
    need_program node
    [[ -e ${PERFETTO_BUNDLE-}/trace_processor.wasm ]] || skip "needs Perfetto's trace processor (PERFETTO_BUNDLE)"
    export PERFETTO_SQL="node '$SHARED/tools/perfetto-sql.js' '$PERFETTO_BUNDLE'"
}

# converts TRACE OUTPUT COUNTS: every call, reading and arrow in OUTPUT is that of the trace.
converts() {
    tr2perfetto -q "$1" -o "$2"
    assert_equal "$(python3 "$ROOT/tests/tools/perfetto_check.py" "$1" "$2")" "$3"
}

# converts_each_format EXTENSION. The messages are those that the programs' sources send.
converts_each_format() {
    local trace counts job jobs=()
    while read -r trace counts; do
        converts "$ROOT/$trace" "${#jobs[@]}.$1" "$counts" &
        jobs+=($!)
    done << END
tests/data/tau/opencl-mpi calls 156, messages 1, copies 4
samples/a.stf calls 563, messages 160, copies 0
tests/data/mpe/ring-skewed.clog2 calls 60, messages 20, copies 0
tests/data/otf2/ring-rusage calls 84, messages 20, copies 0
tests/data/gpu/pytorch.json calls 10, messages 0, copies 1
END
    for job in "${jobs[@]}"; do
        wait "$job"
    done
}

@test "protobuf and JSON hold every call, counter and arrow, from each format" {
    converts_each_format pftrace
    converts_each_format json
}

@test "Perfetto's own trace processor finds the same" {
    need_processor
    converts_each_format pftrace
    converts "$DATA/mpe/ring-skewed.clog2" skewed.json "calls 60, messages 20, copies 0"
    converts "$DATA/mpe/stencil.clog2" stencil.json "calls 1436, messages 400, copies 0"
}

@test "calls that overlap without nesting keep their times" {
    converts "$DATA/otf2/ring-eztrace" out.pftrace "calls 52, messages 20, copies 0"
    converts "$DATA/mpe/userstates.clog2" out.json "calls 165, messages 12, copies 0"
}

@test "arrows against the clocks are drawn, and counted in a note" {
    run -0 tr2perfetto "$DATA/mpe/ring-skewed.clog2" -o out.json
    early=$(jq '[.traceEvents[] | select(.name == "received earlier")] | length' out.json)
    assert_output --partial "note: $early messages were received before being sent"
}

@test "tracks are named, and in the order of ranks and threads" {
    tr2perfetto "$DATA/tau/opencl-mpi" -o out.json
    run -0 jq -r '[.traceEvents[] | select(.name == "process_name").args.name[:6]] | join(",")' out.json
    assert_output "Rank 0,Rank 1"
    run -0 jq -r '.traceEvents[] | select(.name == "thread_name" and .pid == 2).args.name' out.json
    assert_line -n 0 --regexp "^[Tt]hread 0"
    assert_line -n 4 --regexp "^[Dd]evice 4"
}

@test "the critical path is a track that visits the ranks in turn" {
    tr2perfetto --criticalpath "$DATA/otf2/imbalance-moving" -o out.json
    run -0 jq -r '[.traceEvents[] | select(.cat == "critical path" and .name[:4] == "Rank" and .dur > 150000)]
        | sort_by(.ts) | map(.name[5:]) | .[-8:] | join("")' out.json
    assert_output "01230123"
}

@test "the names of ranks sort as their numbers do" {
    trgen --ranks 12 --steps 1 --stf wide.stf
    tr2perfetto wide.stf -o out.json
    jq -e '[.traceEvents[] | select(.name == "process_name").args.name] | length == 12 and . == sort' out.json
}

@test "the critical path lies on the ranks' calls, also where clocks had to be repaired" {
    run -0 tr2perfetto --criticalpath "$DATA/mpe/ring-skewed.clog2" -o out.json
    assert_output --partial "clocks were repaired"
    # It leaves each rank at the start of a send.
    # shellcheck disable=SC2016
    run -0 jq '.traceEvents as $all | [$all[] | select(.cat == "critical path" and .name[:4] == "Rank")]
        | sort_by(.ts)[2:-1] | map(. as $stay | (.name[5:] | tonumber + 1) as $pid
            | any($all[]; .name == "MPI_Send" and .pid == $pid and (.ts - $stay.ts - $stay.dur | fabs) < 0.002))
        | length > 15 and all' out.json
    assert_output true
}

@test "a damaged trace converts with status 1, and marks the calls that never returned" {
    run -1 tr2perfetto "$DATA/tau/hang-partial" -o out.json
    run -0 jq '[.traceEvents[] | select(.name == "taupreload_main" and .args.unfinished)] | length' out.json
    assert_output 4
}
