#!/usr/bin/env bats
# A signal or a full disk, at any point of any tool that writes: the earlier output stays, and nothing
# else is left beside it or in TMPDIR.
load common

# One command for each way of writing.
WRITERS=("trmerge -o out/x.trs" "trmerge --sync -o out/x.trs" "trmerge -o out/x.trc"
    "trfilter --ranks 0 -o out/x.trs" "trdump -o out/x" "trinfo -o out/x" "trcheck -o out/x"
    "trreport -o out/x" "trreport --html -o out/x" "trdiff run -o out/x"
    "tr2slog2 -o out/x.slog2" "tr2perfetto -o out/x.pftrace" "tr2otf2 -o out/x.otf2")

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    trgen --ranks 2 --steps 2 --offset 5000 --tau run
    mkdir temporary
    export TMPDIR=$PWD/temporary
    # The search for leaks cannot work under ptrace, and an archive that failed is never closed.
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
}

# Every name and checksum. An OTF2 anchor holds a random number, so only its name counts.
state() {
    find out temporary -type f ! -name '*.otf2' -exec cksum {} + -o -print | sort
}

# prepare COMMAND...: sets `new` to what it writes, and leaves another trace's output as `old`.
prepare() {
    rm -rf out earlier && mkdir out
    "$@" -q run
    new=$(state)
    "$@" -q "$SAMPLES/opencl"
    old=$(state)
    cp -a out earlier
    assert_not_equal "$old" "$new"
}

@test "a signal after any system call leaves the earlier output or the whole new one" {
    interrupt 15 0 . true || (($? != 101)) || skip "needs ptrace"
    local stride=1 kept=0
    [[ -z ${SANITIZE-} ]] || stride=9 # a sanitizer makes many calls of its own, and starts slowly
    for writer in "${WRITERS[@]}"; do
        read -ra command <<< "$writer"
        prepare "${command[@]}"
        for ((step = 0; ; step += stride)); do
            signal=$((step % 2 ? 2 : 15)) status=0
            interrupt $signal $step 'out/.tracefmt*' "${command[@]}" -q run || status=$?
            ((status != 100)) || break
            now=$(state)
            if [[ $now == "$old" ]]; then
                ((status == 128 + signal && ++kept)) || fail "$writer, step $step: status $status"
            else
                [[ $now == "$new" ]] || fail "$writer, step $step: $now"
                rm -r out && cp -a earlier out
            fi
        done
        ((step)) || fail "$writer staged no output"
    done
    ((kept)) || fail "no signal came in time"
}

@test "a disk that fills at any point leaves the earlier output" {
    for writer in "${WRITERS[@]}"; do
        read -ra command <<< "$writer"
        prepare "${command[@]}"
        for ((bytes = 0; ; bytes = 2 * bytes + 50)); do
            run prlimit --fsize=$bytes "${command[@]}" -q run
            ((status)) || break
            assert_failure 2
            assert_output --regexp "(out/x|temporary).*(File too large|File is too large)"
            assert_equal "$(state)" "$old"
        done
        ((bytes)) || fail "$writer never met the limit"
        assert_equal "$(state)" "$new"
    done
}

@test "temporary files go to TMPDIR, and a full or missing one is named" {
    gzip run/*.trc # which must be unpacked to be read twice
    for writer in "${WRITERS[@]}"; do
        read -ra command <<< "$writer"
        prepare "${command[@]}"
        TMPDIR=$PWD/missing run -2 "${command[@]}" run
        assert_output --partial "$PWD/missing: cannot make a temporary file"
        run -2 prlimit --fsize=1000 "${command[@]}" run
        assert_output --partial "$TMPDIR: cannot write a temporary file"
        assert_equal "$(state)" "$old"
    done
}

@test "a temporary file has no name, so not even SIGKILL leaves it" {
    mkfifo pipe
    trdump -e run/events.0.edf pipe 3>&- &
    exec 5> pipe
    cat "$DATA"/tau/stencil/tautrace.?.0.0.trc >&5
    timeout 20 bash -c "until ls -l /proc/$!/fd | grep -q '$TMPDIR/.*(deleted)'; do sleep 0.01; done"
    kill -s KILL $!
    exec 5>&-
    assert_equal "$(ls -A temporary)" ""
}

@test "a closed pipe leaves no half of a pair" {
    mkdir out && echo earlier > out/x.edf
    trgen --events 200000 --tau long
    run -0 bash -c 'env --default-signal=PIPE trmerge long -m out/x.edf | head -c 1 > /dev/null'
    assert_output ""
    assert_equal "$(ls -A out) $(cat out/x.edf)" "x.edf earlier"
}

@test "one corrupt rank does not fill the disk with OTF2 files" {
    mkdir out
    sed 's/^-101 0 0 1 /-101 0 0 999999 /' "$DATA/mpe/made-up.alog" > far.alog
    run -2 tr2otf2 far.alog -o out/x.otf2
    assert_output --partial "names rank 999999 and has 2 timelines"
    assert_equal "$(ls -A out)" ""
}
