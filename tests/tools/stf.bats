#!/usr/bin/env bats
# STF: traces of Intel's collector against its own totals, generated ones against the truth.
load common

PUBLIC=$SHARED/stf/public
WHOLE=(halo-32-single halo-once-32-single nomsg-2-2025)
PARTIAL=(allpairs-2 allpairs-4-v813 allpairs-10 allpairs-100)

# expected TRACE NAME: a value of its expected.txt.
expected() {
    sed -n "s/^$2: //p" "$PUBLIC/$1/expected.txt"
}

# rows FIELD...: those CSV columns, sorted and with seconds as nanoseconds.
rows() {
    awk -F, -v fields="$*" 'BEGIN { count = split(fields, field, " ") } NR > 1 {
        for (i = 1; i <= count; i++) {
            cell = $field[i]
            if (cell ~ /^-?[0-9]+\.[0-9]+$/) { sub(/\./, "", cell); cell = sprintf("%.0f", cell) }
            printf "%s%s", cell, i < count ? "," : "\n"
        }
    }' | sort
}

# replace_bytes FILE OLD NEW: the first occurrence; both are Python byte strings without quotes.
replace_bytes() {
    python3 -c "
import sys
data = open(sys.argv[1], 'rb').read()
assert b'$2' in data
open(sys.argv[1], 'wb').write(data.replace(b'$2', b'$3', 1))" "$1"
}

@test "the message matrix of every public trace is the expected one" {
    need_shared stf/public
    for trace in "${WHOLE[@]}" "${PARTIAL[@]}"; do
        trreport -q --csv --messageprofile "$PUBLIC/$trace" > got.csv
        diff <(rows 1 2 3 4 < got.csv) <(rows 1 2 3 4 < "$PUBLIC/$trace/expected-messages.csv")
        [[ $trace == halo-32-single ]] ||
            diff <(rows 1 2 5 6 7 < got.csv) <(rows 1 2 3 4 5 < "$PUBLIC/$trace/expected-message-times.csv")
    done
}

@test "message times differ from the collector's only by its 516 ticks" {
    need_shared stf/public
    trreport -q --csv --messageprofile "$PUBLIC/halo-32-single" | rows 1 2 5 6 7 > ours
    rows 1 2 3 4 5 < "$PUBLIC/halo-32-single/expected-message-times.csv" | paste -d, ours - > both
    run awk -F, '$1 != $6 || $2 != $7 || $3 < $8 || $5 != $10 || ($4 != $9 && ($4 || $9 != -1))
        { ticks += $3 - $8 } END { print ticks }' both
    assert_output 516
}

@test "calls and their times equal the collector's totals" {
    need_shared stf/public
    for trace in "${WHOLE[@]}" "${PARTIAL[@]}"; do
        trreport -q --csv --functionprofile --by rank "$PUBLIC/$trace" > got.csv || [[ $trace == all* ]]
        ranks=$([[ $trace == all* ]] && echo 0 || echo '.*')
        diff <(rows 1 3 2 4 6 5 < got.csv) \
            <(rows 1 2 3 4 5 6 < "$PUBLIC/$trace/expected-functions.csv" | grep "^$ranks,")
    done
}

@test "collectives equal the collector's totals" {
    need_shared stf/public
    for trace in "${WHOLE[@]}" "${PARTIAL[@]}"; do
        trreport -q --csv --collopprofile "$PUBLIC/$trace" > got.csv || [[ $trace == all* ]]
        diff <(rows 2 1 3 5 6 4 < got.csv) <(rows 1 2 3 4 5 6 < "$PUBLIC/$trace/expected-collectives.csv")
    done
}

@test "ranks, nodes and notes are read" {
    need_shared stf/public
    for trace in "${WHOLE[@]}" allpairs-100; do
        assert_equal "$(fact_of ranks "$PUBLIC/$trace")" "$(expected "$trace" ranks)"
        assert_equal "$(fact_of nodes "$PUBLIC/$trace")" "$(expected "$trace" nodes)"
    done
    run -0 trinfo --csv --metadata "$PUBLIC/halo-32-single"
    assert_line --regexp '^,I_MPI_CMD,.* -trace sstep0 1500 300$'
    run -0 matrix_of --by node "$PUBLIC/halo-once-32-single"
    assert_output --partial 'c445-001.stampede.tacc.utexas.edu,c445-002.stampede.tacc.utexas.edu,1,2400'
}

@test "each message and collective lies inside its own call, at equal times too" {
    need_shared stf/public
    trdump -q --csv "$PUBLIC/halo-32-single" > dump.csv
    run awk -F, 'NR > 1 {
        if ($4 == "enter") call[$2] = $NF
        else if ($4 == "leave") call[$2] = "none"
        else count[$4 " in " call[$2]]++
    } END { for (pair in count) print count[pair], pair }' dump.csv
    assert_equal "$(sort -k2 <<< "$output")" "64 collective_begin in MPI_Barrier
64 collective_begin in MPI_Bcast
64 collective_end in MPI_Barrier
64 collective_end in MPI_Bcast
18600 receive in MPI_Waitall
18600 send in MPI_Isend"
}

@test "SLOG-2 has a state for each call and an arrow for each message" {
    need_shared stf/public
    for trace in "${WHOLE[@]}"; do
        tr2slog2 -q "$PUBLIC/$trace" -o out.slog2
        assert_equal "$(slog2_totals out.slog2)" \
            "states $(expected "$trace" function_calls), arrows $(expected "$trace" messages), events 0"
    done
    for trace in "${PARTIAL[@]}"; do
        run -1 tr2slog2 "$PUBLIC/$trace" -o out.slog2
        assert_output --regexp "comm.stf.f.[0-9]+: is missing; in all, $(expected "$trace" declared_parts_missing) of"
        calls=$(awk -F, '$1 == 0 { calls += $4 } END { print calls }' "$PUBLIC/$trace/expected-functions.csv")
        assert_equal "$(slog2_totals out.slog2)" "states $calls, arrows $(expected "$trace" messages), events 0"
    done
}

@test "published traces without their events say what is missing" {
    need_shared stf/public
    run -2 trreport --messageprofile "$PUBLIC/imb-4-stats-only/IMB-MPI1.stf"
    assert_output --partial 'IMB-MPI1.stf.msg: is missing'
    run -2 tr2slog2 "$PUBLIC/imb-4-stats-only" -o out.slog2
    assert_output --partial '4 of the 4 parts with calls'
    run -2 trinfo "$PUBLIC/index-only-16/prog.stf"
    assert_output --partial 'prog.stf.dcl: is missing'
}

@test "the sample is what the command in its README makes" {
    read -ra command < <(grep -o 'trgen --stf.*' "$SAMPLES/README.md")
    mkdir samples
    "${command[@]}"
    cmp samples/a.stf "$SAMPLES/a.stf"
    diff <(trreport --csv --messageprofile "$SAMPLES/a.stf") <("${command[@]}" --truth messages)
}

@test "every form of one run gives the same events" {
    trgen --stf a.stf --offset 50
    trgen --stf single --single=100 --offset 50
    trgen --stf wide.stf --wide --offset 50
    trdump a.stf > expected
    trdump single | cmp - expected
    trdump < single | cmp - expected
    gzip -c single | trdump | cmp - expected
    trdump wide.stf | cmp - expected
    trdump a.stf* | cmp - expected
    gzip a.stf*
    trdump a.stf.gz | cmp - expected
}

@test "a clock with another tick is scaled" {
    trgen --stf a.stf
    span=$(fact_of span_s a.stf)
    replace_bytes a.stf.dcl '\x0d\x3d\x41' '\x0d\x3d\x51'
    assert_equal "$(fact_of span_s a.stf)" "$(jq -n "2 * $span")"
}

@test "more messages than fit in memory keep their place, in every order" {
    shape=(--ranks 3 --messages 150000 --depth 1 --collectives 50)
    trgen --stf a.stf "${shape[@]}" --truth messages > truth.csv
    trmerge a.stf -o a.trs
    trreport --csv --messageprofile a.trs | diff - truth.csv
    diff <(trinfo --csv --locations a.stf) <(trinfo --csv --locations a.trs)
}

@test "more ranks than files may be open" {
    trgen --stf a.stf --ranks 300 --steps 4 --truth messages > truth.csv
    (ulimit -n 128 && trmerge a.stf -o a.trs)
    trreport --csv --messageprofile a.trs | diff - truth.csv
}

@test "parts of an earlier run are ignored" {
    trgen --stf old.stf --ranks 3
    trgen --stf a.stf --ranks 1 --pattern all-to-all
    trdump a.stf > expected
    cp old.stf.msg a.stf.msg
    cp old.stf.f.2 a.stf.f.2
    trdump a.stf | cmp - expected
}

@test "a declared part of another run is damage" {
    trgen --stf old.stf --steps 11
    trgen --stf a.stf
    cp old.stf.msg a.stf.msg
    run -1 trreport --messageprofile a.stf
    assert_output --partial 'a.stf.msg: is cut off or of another run: it holds 44 messages, and the collector wrote 40'
}

@test "a missing or empty part matters only to a job that needs it" {
    trgen --stf a.stf
    rm a.stf.f.2
    : > a.stf.cop
    run -0 trreport --messageprofile a.stf
    run -1 trinfo a.stf
    assert_output --partial 'a.stf.f.2: is missing'
    assert_output --partial 'a.stf.cop: is empty'
    rm a.stf.msg
    mkfifo a.stf.msg
    run -2 trreport --messageprofile a.stf
    assert_output --partial 'a.stf.msg: is not a regular file'
}

@test "a cut part gives its whole records" {
    trgen --stf a.stf
    truncate -s -1 a.stf.msg
    run -1 trinfo a.stf
    assert_output --regexp 'a.stf.msg: byte [0-9]+: is cut off inside a record'
    assert_equal "$(fact_of sends a.stf)" 39
}

@test "no output replaces a part, even one that the job does not read" {
    trgen --stf a
    cp a.f.1 before
    run -2 trreport --messageprofile a -o a.f.1
    cmp before a.f.1
}

@test "files that are not the trace say what they are" {
    trgen --stf a.stf
    printf '# LOGFILE-NAME was not set explicitly.\nLOGFILE-NAME "a.stf"\n' > a.prot
    run -2 trinfo a.prot
    assert_output --partial "a.prot: lists the collector's settings; the trace is a.stf"
    run -0 trinfo a.*
    run -2 trinfo a.stf.msg
    assert_output --partial 'a.stf.msg: is one part of an STF trace'
    run -2 trinfo < a.stf
    assert_output --partial 'standard input: is only the index'
    rm a.stf*
    run -2 trinfo .
    assert_output --partial 'was the job killed'
    echo 'some text' > a.stf
    run -2 trinfo a.stf
    assert_output --partial 'a.stf: does not begin with "STF@"'
    : > a.stf
    run -2 trinfo a.stf
    assert_output --partial 'a.stf: is empty'
}

# refuses FILE OLD NEW MESSAGE: about a generated trace with those bytes changed.
refuses() {
    trgen --stf a.stf
    replace_bytes "$1" "$2" "$3"
    run -2 trdump a.stf -o dump.txt
    assert_output --partial "$4"
    [[ ! -e dump.txt ]]
}

@test "a suffix cannot name a file elsewhere" {
    refuses a.stf '\x00\x03msg' '\x00\x06/../up' 'declares a part "/../up"'
}

@test "variants that were never seen are refused by name" {
    refuses a.stf '\x00\x03f.0' '\x00\x04pr.0' 'the older generation, with a part .pr.0'
    refuses a.stf '\xef\x03tag' '\xf9\x03tag' '"one_to_one_communication" has a field of type 0xf9'
    refuses a.stf '\x03tag' '\x03gat' '"one_to_one_communication" lacks the field "tag"'
    refuses a.stf '\x18one_to_one_communication' '\x11message_raw_event' '"message_raw_event" has never been seen'
    refuses a.stf.dcl '\x41\x00\x04\x00\x00\x00\x01' '\x41\x00\x04\x00\x00\x00\x02' 'process 0 has 2 traced threads'
}

@test "records that are not read are skipped with a note" {
    trgen --stf a.stf
    trdump a.stf > expected
    printf '\x2f\0\0\0\1\0\2hi' | cat - a.stf.f.1 > longer
    mv longer a.stf.f.1
    trdump a.stf 2> notes | cmp - expected
    grep -q 'a.stf.f.1: records of kind "info" are not read' notes
}
