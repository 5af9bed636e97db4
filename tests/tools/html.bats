#!/usr/bin/env bats
load common

# One start of the browser serves all tests.
setup_file() {
    command -v chromium > /dev/null || return 0
    cd "$BATS_FILE_TMPDIR" || return
    trgen --ranks 4096 --nodes 128 --steps 2 --pattern stencil --stf wide.stf --single=512
    trgen --offset 3000 --steps 2 --collectives 1 --imbalance 100 --otf2 skewed
    trreport -q --html wide.stf -o wide
    trreport -q --html skewed -o skewed.html
    trreport -q --html "$SAMPLES/ring" -o ring.html
    trreport -q --html "$DATA/otf2/imbalance-moving" -o moving.html
    trreport -q --html "$DATA/tau/opencl-mpi" -o gpu.html
    trreport -q --html "$DATA/gpu/cuda_profile_0.log" -o untimed.html
    trreport -q --html "$DATA/tau/hang-partial" -o killed.html 2> /dev/null || (($? == 1))
    mv wide wide.html
    timeout 120 python3 "$ROOT/tests/tools/browser.py" ./*.html
}

# shows PAGE QUERY EXPECTED
shows() {
    need_program chromium
    assert_equal "$(jq -c "$2" "$BATS_FILE_TMPDIR/$1.html.json")" "$3"
}

@test "a page loads nothing, runs nothing, fits the window and has no labels on top of each other" {
    for page in ring moving skewed wide gpu untimed killed; do
        shows $page '[.requests, .errors, .too_wide, .collisions, (.elements | index("script"))]' '[[],[],false,[],null]'
    done
}

@test "it has the diagnosis, the pictures and the tables" {
    shows ring '["verdict", "timeline", "matrix", "balance", "efficiency", "functionprofile", "waitstates"] - .ids' '[]'
    verdict=$(trreport -q "$SAMPLES/ring" | sed -n 2p)
    shows ring ".text | contains(\"$verdict\")" true
}

@test "the matrix has senders in rows, and is darker where more was sent" {
    shows ring '.matrix | map(index(max))' '[1,2,3,0]'
    shows ring '.matrix | [map(max) | . == unique] + map(map(select(. > 0)) | length)' '[true,1,1,1,1]'
}

@test "the bars are as tall as the ranks' work" {
    shows ring '.bars | [4 * .[] / .[3] | round]' '[1,2,3,4]'
}

@test "the critical path lies on computation, also where clocks had to be repaired" {
    shows moving '.under_path | map(select(. == "MPI collectives")) | length < 5' true
    shows skewed '.text | contains("clocks were repaired")' true
    for page in moving skewed; do
        shows $page '.under_path | map(select(. == "computation")) | length > 400' true
    done
}

@test "4,096 ranks fit on a small page" {
    shows wide '[.rows[0], (.matrix | length), (.bars | length)]' '["ranks 0–15",64,128]'
    assert [ "$(stat -c %s "$BATS_FILE_TMPDIR/wide.html")" -lt 300000 ]
}

@test "devices have rows and tables, even in a log without timestamps" {
    shows gpu '[(.rows | index("rank 1, device 4") != null), (.legend | has("kernels"))]' '[true,true]'
    shows untimed '.ids | [index("deviceprofile") != null, index("timeline")]' '[true,null]'
}

@test "a range that only names work on a device is not drawn as computation" {
    echo '{"traceEvents": [{"ph": "X", "cat": "gpu_user_annotation", "name": "step", "pid": 0, "tid": 7, "ts": 0, "dur": 90},
        {"ph": "X", "cat": "kernel", "name": "add", "pid": 0, "tid": 7, "ts": 10, "dur": 5, "args": {"stream": 7}}]}' > device.json
    run -0 trreport -q --html device.json
    timeline=${output#*id=\"timeline\"}
    assert_regex "${timeline%%</figure>*}" ">kernels<"
    refute_regex "${timeline%%</figure>*}" ">computation<"
}

@test "MPI_Init and the helper threads that it starts take no room, unless a window asks for them" {
    shows ring .rows '["rank 0","rank 1","rank 2","rank 3"]'
    shows ring '.text | contains("starts when the first rank leaves MPI_Init")' true
    run -0 trreport -q --html --time 0:0.5 "$SAMPLES/ring"
    refute_output --partial "leaves MPI_Init"
}

@test "the ticks of a short, late window stay apart" {
    run -0 trreport -q --html --time 1.2:1.2004 "$SAMPLES/ring"
    assert_output --regexp '>\+50\.00 us<.*>\+100\.0 us<.*count from 1\.200000000 s'
}

@test "damage is said on the page" {
    shows killed '.text | test("Damaged: .*the job was killed")' true
}

@test "the size does not follow the number of events" {
    trgen --events 30000 --tau short
    trgen --events 600000 --tau long
    assert [ "$(trreport -q --html long | wc -c)" -lt $(($(trreport -q --html short | wc -c) * 3 / 2)) ]
}

@test "the name of the output chooses HTML, which takes a selection and more reports" {
    trreport -q --callpaths --ranks 1-2 "$SAMPLES/ring" -o out.html
    run -0 cat out.html
    assert_output --regexp '^<!DOCTYPE html>.*>rank 2<.*id="callpaths"'
    refute_output --partial ">rank 3<"
    run -2 trreport --html --csv "$SAMPLES/ring"
}
