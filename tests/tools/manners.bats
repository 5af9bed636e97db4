#!/usr/bin/env bats
# What all tools have in common: inputs, outputs, statuses and signals.
load common

@test "both headline commands work" {
    trmerge "$SAMPLES"/ring/tautrace.*.trc | tr2slog2 -o out.slog2
    assert_equal "$(head -c 12 out.slog2 | tail -c 10)" "SLOG 2.0.6"
    run -0 trreport --messageprofile "$SAMPLES/a.stf"
    assert_line --regexp '^sender +receiver +count +bytes'
    assert_line "Bytes from each sender (row) to each receiver (column)"
}

@test "a stream loses nothing, and is the same through another trmerge" {
    for trace in "$SAMPLES"/{ring,opencl,a.stf} "$DATA/tau/limits"; do
        trmerge "$trace" -o one.trs
        same_text <(trdump "$trace") <(trdump one.trs)
        same_text <(trinfo -q --locations --metadata "$trace") <(gzip < one.trs | trinfo -q --locations --metadata)
        trmerge one.trs | cmp - one.trs
    done
}

@test "streams of different ranks merge" {
    trmerge "$SAMPLES"/ring/tautrace.[23].*.trc -o b.trs
    trmerge "$SAMPLES"/ring/tautrace.[01].*.trc -o a.trs
    same_text <(trdump a.trs b.trs) <(trdump "$SAMPLES/ring")
}

@test "streams stored by version 1 still open" {
    for stored in "$DATA"/trs/*.trs; do
        trdump "$stored" > events
        same_text events <(gzip -dc "${stored%.trs}.txt.gz")
    done
}

@test "a stream that is cut, changed or joined with cat is refused" {
    trmerge "$SAMPLES/ring" -o whole.trs
    head -c -1 whole.trs > cut.trs
    run -2 trinfo cut.trs
    assert_output --regexp "cut.trs: the stream stops at byte [0-9]+, before its end marker"
    { head -c 12000 whole.trs; printf '\377\376'; tail -c +12003 whole.trs; } > changed.trs
    run -2 trinfo changed.trs
    assert_output --partial "wrong checksum"
    run -2 trinfo < <(cat whole.trs whole.trs)
    assert_output --partial "data follows the end marker"
}

@test "missing, empty and foreign inputs are named" {
    : > empty
    mkdir folder
    echo "Dear Sir" > letter.txt
    head -c 5000 /bin/sh > program.trc
    for tool in trinfo trdump trmerge tr2slog2; do
        run -2 "$tool" nothing -o out
        assert_output "$tool: error: nothing: No such file or directory"
        run -2 "$tool" empty -o out
        assert_output "$tool: error: empty: is empty"
        run -2 "$tool" letter.txt -o out
        assert_output --partial "letter.txt: not a trace in any known format"
        run -2 "$tool" program.trc -o out
        assert_output --partial "program.trc: does not start as a TAU trace does"
        run -2 "$tool" folder -o out
        assert_output --partial "folder: holds no trace"
    done
    assert [ ! -e out ]
}

@test "when trmerge dies, the earlier output is untouched" {
    mkdir out && echo earlier > out/out.slog2
    run -2 bash -c 'trmerge nothing.trc | tr2slog2 -o out/out.slog2'
    run -2 bash -c "trmerge '$DATA/tau/stencil' | head -c 50000 | tr2slog2 -o out/out.slog2"
    assert_equal "$(ls -A out) $(cat out/out.slog2)" "out.slog2 earlier"
}

@test "a signal leaves the earlier output and no litter" {
    mkdir out && echo earlier > out/x
    trmerge "$DATA/tau/stencil" -o whole.trs
    mkfifo pipe
    for signal in TERM INT HUP; do
        env --default-signal tr2slog2 pipe -o out/x 3>&- &
        exec 5> pipe
        head -c -100 whole.trs >&5
        timeout 20 bash -c 'until compgen -G "out/.tracefmt*"; do sleep 0.01; done'
        kill -s "$signal" $!
        wait $! || assert_equal "$(kill -l $?)" "$signal"
        exec 5>&-
        assert_equal "$(ls -A out) $(cat out/x)" "x earlier"
    done
}

@test "a full disk leaves the earlier output and no litter" {
    mkdir out && echo earlier > out/x.trc
    for tool in trmerge trdump tr2slog2; do
        run -2 bash -c "ulimit -f 8; $tool '$DATA/tau/stencil' -o out/x.trc"
        assert_output --partial "out/x.trc: File too large"
        assert_equal "$(ls -A out) $(cat out/x.trc)" "x.trc earlier"
    done
    run -2 trdump "$SAMPLES/ring" -o /dev/full
    assert_output --partial "No space left"
}

@test "no output replaces an input, by any name" {
    copy_of "$SAMPLES/ring" run
    ln -s run/tautrace.1.0.0.trc link
    for name in run/events.0.edf link; do
        run -2 trdump run -o "$name"
        assert_output --partial "is part of the input"
    done
    run -2 trmerge -o run/tautrace.*.trc
    assert_output --partial "is not overwritten"
    diff -r run "$SAMPLES/ring"
}

@test "an output keeps its mode, and a link stays a link" {
    echo earlier > private && chmod 600 private && ln -s private link
    trdump "$SAMPLES/ring" -o link
    assert_equal "$(stat -c %a private) $(readlink link) $(wc -l < private)" "600 private 272"
}

@test "binary output to a terminal is refused" {
    run -2 script -qec "trmerge '$SAMPLES/ring'" /dev/null
    assert_output --partial "is a terminal"
}

@test "a closed pipe ends a tool quietly" {
    for handling in default ignore; do
        run -0 bash -c "env --$handling-signal=PIPE trdump '$DATA/tau/stencil' | head -1"
        assert_output "0.000000000 3 0 enter .TAU application"
    done
}

@test "CSV and JSON agree, and --by node adds ranks up" {
    run -0 trreport --csv --messageprofile --by node "$SAMPLES/ring"
    assert_line -n 0 --partial "sender,receiver,count,bytes,total_s,min_s,max_s"
    assert_line -n 1 --regexp '^vm,vm,20,50000,0\.[0-9]{9},0\.000038000,0\.007882000'
    run -0 jq -c '.messageprofile[0] | [.sender, .receiver, .bytes, .max_s]' \
        <(trreport --json --messageprofile "$SAMPLES/ring")
    assert_output "[0,1,5000,0.007882]"
    run -0 python3 -c 'import csv, sys; print({len(row) for row in csv.reader(sys.stdin)})' \
        < <(trdump --csv "$DATA/tau/threads")
    assert_output "{13}"
}

@test "a usage error is status 2, and every option is in the manual" {
    for tool in "$BUILD"/bin/*; do
        run -2 "$tool" --no-such-option
        for option in $("$tool" --help | grep -oE '^ +(-., )?--[a-z-]+' | grep -oE -- '--[a-z-]+'); do
            [[ $option =~ ^--(help|usage|version)$ ]] || sed 's/\\-/-/g' "$BUILD/man/$(basename "$tool" -mpi).1" | grep -qF -- "$option" ||
                fail "${tool##*/}.1 lacks $option"
        done
    done
}
