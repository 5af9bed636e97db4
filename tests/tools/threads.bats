#!/usr/bin/env bats
# Every path that starts threads, against the same job in one thread. CI also runs it under TSan.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    # Long enough for the threads that read ahead and write behind.
    trgen --ranks 6 --events 60000 --offset 300 --tau tau --stf a.stf --otf2 otf2
    trmerge -q tau -o run.trs
}

# alike TOOL ARGUMENT...: it writes the same with four threads as with one.
alike() {
    "$@" -q --jobs 1 > one
    "$@" -q --jobs 4 > four
    [[ -s one ]] && cmp one four
}

@test "reports fold locations side by side" {
    for trace in "$BATS_FILE_TMPDIR"/{tau,a.stf,otf2} "$DATA"/{tau/opencl-mpi,mpe/stencil-smallblocks.clog2}; do
        alike trreport --functionprofile --callpaths "$trace"
        alike trreport --loadbalance --time 1ms: --min-duration 2us "$trace"
        alike trreport --messageprofile --collopprofile --deviceprofile "$trace"
        alike trinfo "$trace"
    done
}

@test "conversions read ahead and write behind" {
    for trace in "$BATS_FILE_TMPDIR"/{tau,a.stf,otf2,run.trs}; do
        alike trdump "$trace"
        alike trmerge --sync "$trace"
    done
    for tool in tr2slog2 tr2perfetto trcheck trreport "trreport --html" "trfilter --ranks 1-3 --time 1ms:"; do
        read -ra command <<< "$tool"
        alike "${command[@]}" "$BATS_FILE_TMPDIR/tau"
    done
    alike trdiff "$BATS_FILE_TMPDIR"/{tau,otf2}
}

@test "many files are merged, and OTF2 locations written and read, side by side" {
    trgen --ranks 300 --steps 4 --tau wide
    alike trmerge wide
    tr2otf2 -q --jobs 4 wide -o wide-4.otf2
    tr2otf2 -q --jobs 1 wide -o wide-1.otf2
    diff -r wide-4 wide-1
    alike trdump wide-4.otf2
    for trace in wide wide-4.otf2; do
        alike trreport --functionprofile --callpaths --messageprofile "$trace"
    done
}

@test "a long CLOG2 file is scanned in shares" {
    local log=$DATA/mpe/stencil.clog2
    head -c $((1024 + 65536)) "$log" | tail -c 65536 > block
    { head -c 1024 "$log" && yes block | head -n 34 | xargs cat && tail -c +1025 "$log"; } > long.clog2
    # Its table of communicators is no longer where the preamble says, which is damage.
    run -1 trmerge --jobs 1 long.clog2 -o one
    run -1 trmerge --jobs 4 long.clog2 -o four
    cmp one four
}

@test "long JSON is parsed in slices" {
    tr2perfetto -q --json "$BATS_FILE_TMPDIR/tau" -o run.json
    alike trmerge run.json
}

@test "a failure in one thread stops the others" {
    run -2 trdump --jobs 4 "$BATS_FILE_TMPDIR/tau" -o /dev/full
    head -c 400000 "$BATS_FILE_TMPDIR/run.trs" > cut.trs
    run -2 tr2slog2 --jobs 4 cut.trs -o x.slog2
    copy_of "$BATS_FILE_TMPDIR/tau" cut
    truncate -s 100001 cut/*.trc
    run -1 trreport --jobs 4 --functionprofile cut
}
