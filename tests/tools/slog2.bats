#!/usr/bin/env bats
load common

# checked FILE: the independent checker's listing, in $output.
checked() {
    need_shared tools/slog2check.py
    run -0 python3 "$SHARED/tools/slog2check.py" "$1"
}

# converts_whole TRACE...: each has a state a call, and an arrow a matched message or copy.
converts_whole() {
    local trace
    for trace; do
        trmerge -q "$trace" | tr2slog2 -q -ls 1k -o out.slog2
        assert_regex "$(slog2_totals out.slog2)" "^states $(fact_of calls "$trace"), arrows $((
            $(fact_of receives "$trace") + $(fact_of device_copies "$trace"))),"
    done
}

# drawables FILE: see slog2_drawables.py.
drawables() {
    python3 "$ROOT/tests/tools/slog2_drawables.py" "$SHARED/tools" "$1"
}

@test "slog2: every recorded TAU trace passes the checker" {
    need_shared tools/slog2check.py
    for trace in "$SAMPLES"/{ring,opencl} "$DATA"/tau/*; do
        [[ $trace == */hang-partial || $trace == */opencl-multimerged ]] || converts_whole "$trace"
    done
}

@test "slog2: published TAU traces pass the checker" {
    need_shared tau/public
    converts_whole "$SHARED"/tau/public/{wave2d-2017,wave2d-2017-merged,two-hosts-2021-merged}
}

@test "slog2: a killed job's damage reaches the end of the pipeline" {
    run -1 bash -c "trmerge '$DATA/tau/hang-partial' 2> /dev/null | tr2slog2 -o out.slog2"
    assert_output --partial "the job was killed"
    checked out.slog2
    assert_output --partial "states 40, arrows 4,"
}

@test "slog2: tau2slog2's command line works" {
    tr2slog2 -nc 4 -ls 512 "$DATA"/tau/ring-merged/tau.{trc,edf} -o x.slog2
    assert_equal "$(od -An -j12 -N6 -tu1 x.slog2 | xargs)" "0 4 0 0 2 0"
    run -2 tr2slog2 -nc 1 "$SAMPLES/ring" -o x.slog2
    checked x.slog2
    assert_output --partial "depth 2"
}

@test "slog2: a pipe gets the same bytes as a file" {
    tr2slog2 "$SAMPLES/ring" -o out.slog2
    tr2slog2 "$SAMPLES/ring" | cmp - out.slog2
}

@test "slog2: copies point forward and carry their size" {
    need_shared tools/slog2check.py
    for trace in "$SAMPLES/opencl" "$DATA"/tau/opencl{,-2.32,-merged}; do
        tr2slog2 "$trace" -o out.slog2
        assert_equal "$(drawables out.slog2 | awk -F'|' '/^copy/ { print $1, $2, $3, ($5 > $4), $6 }' | xargs)" \
            "copy to device 0 1 1 1048576 copy to host 1 0 1 524288"
    done
}

@test "slog2: a function keeps its colour, and exclusive times add up" {
    tr2slog2 "$SAMPLES/ring" -o a.slog2
    tr2slog2 "$DATA/tau/subcomm" -o b.slog2
    # A category is its name, four bytes of topology and four of colour.
    colour() {
        od -An -tx1 -N4 -j$(($(grep -abo taupreload_main "$1" | head -1 | cut -d: -f1) + 19)) "$1"
    }
    assert_equal "$(colour a.slog2)" "$(colour b.slog2)"
    need_shared tools/slog2check.py
    # Every moment of a thread is in exactly one state, all of them inside the outermost.
    # shellcheck disable=SC2016 # the fields are awk's
    run -0 awk -F'|' '$1 == "legend" { sum += $4; if ($2 == ".TAU application") whole = $3 }
        END { printf "%.4f", sum / whole }' <(drawables a.slog2)
    assert_output 1.0000
}

@test "slog2: Jumpshot opens our files without a complaint" {
    [[ -f ${TRACEFMT_JUMPSHOT-} ]] || skip "needs jumpshot.jar (TRACEFMT_JUMPSHOT)"
    need_program xvfb-run
    echo VERSION_INFO=1.0.1.1 > .jumpshot4.conf
    tr2slog2 -ls 256 "$DATA/tau/opencl-mpi" -o out.slog2
    run -124 --separate-stderr xvfb-run -a bash -c \
        "timeout 8 java -Duser.home=. -jar '$TRACEFMT_JUMPSHOT' out.slog2 2> errors"
    assert_equal "$(cat errors)" ""
}
