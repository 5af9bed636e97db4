# shellcheck shell=bash
# Loaded by every .bats file. Each test runs in an empty folder of its own.
bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
BUILD=${TRACEFMT_BUILD:-$ROOT/build}
# Other people's traces and checkers, which are read in place and are not part of the project.
SHARED=${TRACEFMT_SHARED:-$ROOT/../shared}
export SAMPLES=$ROOT/samples DATA=$ROOT/tests/data
PATH=$BUILD/bin:$BUILD/tests/programs:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# need_shared PATH: skips the test unless the reference material has it.
need_shared() {
    [[ -e $SHARED/$1 ]] || skip "needs $1 of the reference material (TRACEFMT_SHARED)"
}

# need_program NAME: skips the test unless it is on PATH.
need_program() {
    command -v "$1" > /dev/null || skip "needs $1 on PATH"
}

# choose_launcher: sets LAUNCH to the mpiexec that runs any number of processes on this host.
choose_launcher() {
    LAUNCH=(timeout 120 mpiexec)
    if mpiexec --version | grep -q HYDRA; then
        LAUNCH+=(-launcher fork -hosts 127.0.0.1)
    else
        LAUNCH+=(--oversubscribe --allow-run-as-root --quiet)
    fi
}

# copy_of FOLDER NAME: a copy that the test may damage.
copy_of() {
    cp -r "$1" "$2" && chmod -R u+w "$2"
}

# same_text FILE FILE: they are equal, and not because both commands failed.
same_text() {
    local first
    first=$(cat "$1")
    [[ -n $first ]] || fail "there is no text to compare"
    diff <(echo "$first") "$2"
}

# matrix_of TRACE...: one "sender,receiver,count,bytes" a pair, on one line.
matrix_of() {
    trreport -q --csv --messageprofile "$@" | tail -n +2 | cut -d, -f1-4 | paste -sd' '
}

# fact_of COLUMN TRACE...: one figure of trinfo's summary.
fact_of() {
    trinfo -q --json "${@:2}" 2> /dev/null | jq -r ".summary[0].$1"
}

# slog2_totals FILE: "states N, arrows N, events N", if the independent checker accepts the file.
slog2_totals() {
    local listing
    listing=$(python3 "$SHARED/tools/slog2check.py" "$1") || fail "$listing"
    sed -n 's/^ *\(states .*\), NaN ratios 0$/\1/p' <<< "$listing"
}
