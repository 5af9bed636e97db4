#!/usr/bin/env bats
# Damaged OTF2 archives: each fault is named, and what is whole is used.
load common
load otf2

# calls_of RANK TRACE: that rank's events without their times, which count from the first read.
calls_of() {
    trdump "$2" 2> /dev/null | awk -v rank="$1" '$2 == rank { $1 = ""; print }'
}

# keeps_other_ranks: in run/, rank 1 is gone and the others are as in the whole ring.
keeps_other_ranks() {
    same_text <(trreport --csv --functionprofile --by rank run 2> /dev/null) \
        <(trreport --csv --functionprofile --by rank "$OTF2/ring" | grep -v '^1,')
}

@test "a missing or empty event file leaves out its timeline" {
    copy_of "$OTF2/ring" run
    : > run/traces/1.evt
    run -1 trinfo run
    assert_output --partial "run/traces/1.evt: is empty; rank 1, thread 0 is left out"
    keeps_other_ranks
    rm run/traces/1.evt
    run -1 trinfo run
    assert_output --partial "run/traces/1.evt: No such file or directory; rank 1, thread 0 is left out"
    keeps_other_ranks
}

@test "an event file cut anywhere in its first chunk gives the events before the cut" {
    copy_of "$OTF2/ring" run
    calls_of 1 run > whole
    kept=0
    for size in $(seq 40 37 "$(($(stat -c %s run/traces/1.evt) - 1))"); do
        head -c "$size" "$OTF2/ring/traces/1.evt" > run/traces/1.evt
        run -1 trinfo run
        assert_output --partial "run/traces/1.evt: is cut short"
        calls_of 1 run > part
        assert [ "$(wc -l < part)" -ge "$kept" ]
        kept=$(wc -l < part)
        head -n "$kept" whole | diff - part
    done
    assert [ "$kept" -gt $(($(wc -l < whole) - 6)) ]
}

@test "an event file cut after its first chunk, on which libotf2 never ends, gives its whole chunks" {
    trgen --otf2 run --ranks 2 --events 300000
    calls_of 1 run > whole
    for size in 1200000 1048576; do
        truncate -s $size run/traces/1.evt
        run -1 timeout 60 trinfo run
        assert_output --regexp "run/traces/1.evt: is cut short at byte $size; its first [0-9]{6} records are used"
        calls_of 1 run > part
        assert [ "$(wc -l < part)" -gt 100000 ]
        head -n "$(wc -l < part)" whole | cmp - part
    done
}

@test "a missing or cut local definition file leaves out its timeline" {
    copy_of "$OTF2/ring" run
    truncate -s 30 run/traces/1.def
    run -1 trinfo run
    assert_output --partial "run/traces/1.def: is cut short; without it names, peers and times would be wrong"
    keeps_other_ranks
    rm run/traces/1.def
    run -1 trinfo run
    assert_output --partial "run/traces/1.def: No such file or directory; without it"
    keeps_other_ranks
}

@test "where local definitions define nothing, losing one loses no event" {
    copy_of "$OTF2/ring-eztrace" run
    rm run/eztrace_log/0.def
    run -1 trdump run -o events
    assert_output --partial "0.def: No such file or directory; it is taken to define nothing"
    same_text events <(trdump "$OTF2/ring-eztrace")
}

@test "an undefined region ends its timeline" {
    otf2case run undefined
    run -1 trdump run -o events
    assert_output --partial "0.evt: by record 3, region 99 is not defined"
    assert_equal "$(wc -l < events)" 2
}

@test "without its anchor, its global definitions or any location, there is no result" {
    local -x ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 # libotf2 leaks on a bad anchor
    for file in traces.def traces.otf2; do
        rm -rf run && copy_of "$OTF2/ring" run
        truncate -s 30 run/$file
        run -2 trinfo run
        assert_output --regexp "run/$file: (is cut short|libotf2 cannot open)"
    done
    cp "$OTF2/ring/traces.otf2" "$OTF2/ring/traces.def" run
    rm -r run/traces
    run -2 trinfo run
    assert_output --partial "none of its locations can be read from run/traces/"
    rm run/traces.def
    run -2 trinfo run
    assert_output --partial "run/traces.def: No such file or directory"
}

@test "a killed run is named as one" {
    copy_of "$OTF2/ring" scorep
    rm scorep/traces.{otf2,def}
    mkdir -p eztrace/eztrace_log && touch eztrace/eztrace_log/{0,536870911}.def
    for folder in scorep scorep/traces eztrace eztrace/eztrace_log; do
        run -2 trinfo $folder
        assert_output --regexp "has no anchor file.* probably killed"
    done
}

@test "a part or a pipe is refused with the name of what to give" {
    for part in traces traces/0.evt traces.def; do
        run -2 trinfo "$OTF2/ring/$part"
        assert_output --partial "give its anchor, $OTF2/ring/traces.otf2"
    done
    run -2 trinfo < <(cat "$OTF2/ring/traces.otf2")
    assert_output --partial "cannot be read from a pipe"
}
