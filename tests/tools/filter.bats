#!/usr/bin/env bats
load common

# sums_of REPORT KEY COLUMNS TRACE WINDOW...: the report of each filtered window, added up by KEY.
sums_of() {
    local window
    for window in "${@:5}"; do
        trfilter -q --time "$window" "$4" | trreport -q --json "--$1" --top 9999
    done | jq -rs "map(.$1[]) | group_by(.$2)[] | [.[0].$2, (map(.$3 * 1e9 | round) | add)] | @tsv"
}

@test "windows that tile a recorded trace add up to its profile" {
    for trace in "$DATA"/{tau/opencl-mpi,otf2/hybrid,mpe/userstates.clog2} "$SAMPLES/a.stf"; do
        read -r a b < <(jq -rn "$(fact_of span_s "$trace") | [. * 0.61e9, . * 0.83e9] | map(round) | @tsv")
        for column in exclusive_s inclusive_s; do
            same_text <(sums_of functionprofile function $column "$trace" 0:) \
                <(sums_of functionprofile function $column "$trace" ":${a}ns" "${a}ns:${b}ns" "${b}ns:")
        done
    done
}

@test "calls are reopened and closed at the edges, at the times of the whole trace" {
    run -0 trdump <(trfilter -q --time 0.4:0.41 --ranks 2 --threads 0 "$SAMPLES/ring")
    assert_output "0.400000000 2 0 enter .TAU application
0.400000000 2 0 enter taupreload_main
0.400000000 2 0 enter MPI_Recv
0.410000000 2 0 leave MPI_Recv
0.410000000 2 0 leave taupreload_main
0.410000000 2 0 leave .TAU application"
}

@test "ranks keep their numbers, and only whole messages stay" {
    run -0 trfilter --ranks 1,2 "$SAMPLES/ring" -o part.trs
    assert_output --partial "left out: 10 messages and"
    assert_equal "$(matrix_of part.trs)" "1,2,5,10000"
    run -0 trcheck --strict part.trs
}

@test "sizes and tags choose messages" {
    assert_equal "$(matrix_of <(trfilter --size 2000:3000 "$SAMPLES/ring"))" "1,2,5,10000 2,3,5,15000"
    assert_equal "$(fact_of sends <(trfilter --tags 7 "$SAMPLES/ring"))" 20
    assert_equal "$(fact_of sends <(trfilter --tags 0-6,8- "$SAMPLES/ring"))" 0
}

@test "patterns, groups and durations choose calls" {
    names() {
        trfilter "$@" "$DATA/otf2/ring" | trreport --json --functionprofile | jq -r '[.functionprofile[].function] | sort | join(" ")'
    }
    assert_equal "$(names --function 'MPI_Comm*' --function main)" "MPI_Comm_rank MPI_Comm_size main"
    assert_equal "$(names --drop-group mpi)" "main work_ms"
    assert_equal "$(names --min-duration 10ms --drop-function 'MPI_[FI]*')" "MPI_Recv main work_ms"
}

@test "the converters select as trfilter does" {
    options=(-q --time 0.5:1 --ranks 0-2 --min-duration 1ms)
    trfilter "${options[@]}" "$SAMPLES/ring" -o part.trs
    same_text <(trdump part.trs) <(trdump "${options[@]}" "$SAMPLES/ring")
    same_text <(tr2perfetto --json part.trs) <(tr2perfetto --json "${options[@]}" "$SAMPLES/ring")
    cmp <(tr2slog2 -q part.trs) <(tr2slog2 "${options[@]}" "$SAMPLES/ring")
}

@test "a selection that cannot be made shows what the trace has, and leaves no output" {
    while IFS='|' read -r option value message; do
        for tool in trfilter trreport tr2perfetto; do
            run -2 "$tool" "$option" "$value" "$SAMPLES/ring" -o out
            assert_output --partial "$message"
        done
    done << 'END'
--time|10:20|the window starts at 10.00 s, but the trace runs from 0 to 1.540 s
--time|2:1|"2:1" is not a time window such as 1.5s:2s, 40ms: or :10; the trace runs from 0 to 1.540 s
--time|0.5-1|"0.5-1" is not a time window
--ranks|2-9|there is no rank 9; there are: 0-3
--ranks|3-1|"3-1" is not a list of ranks such as 0-3,8; there are: 0-3
--threads|9|there is no thread 9; there are: 0-2
--function|solve*|no function matches "solve*"; there are: .TAU application, FLUSH, MPI_Barrier,
--function|send|these contain it: MPI_Send
--drop-group|Vec|no group matches "Vec"; there are: MPI, TAU_DEFAULT
--min-duration|short|"short" is not a duration
--size|4M:1k|"4M:1k" is not a size
END
    assert [ ! -e out ]
}

# shellcheck disable=SC2086
@test "sizes, tags and durations that nothing has are noted, with what the trace has" {
    for tool in trfilter "trreport --messageprofile" tr2perfetto; do
        run -0 $tool --tags 99 "$SAMPLES/ring" -o out
        assert_output --partial "no message has such a tag; the trace's sizes: from 1000 to 4000 bytes; its tags: 7"
        run -0 $tool --size 1M: "$SAMPLES/ring" -o out
        assert_output --partial "no message has such a size;"
        run -0 $tool --size 4000 --tags 7 --min-duration 1s "$SAMPLES/ring" -o out
        refute_output --regexp "no (message|call) "
    done
    run -0 trfilter --min-duration 100 "$SAMPLES/ring" -o out
    assert_output --regexp "no call lasts 100.0 s; the longest takes 1.5.. s"
}

@test "a stream is not written under the name of another format" {
    for tool in trfilter trmerge; do
        run -2 "$tool" "$SAMPLES/ring" -o part.otf2
        assert_output --partial "part.otf2: the output is a .trs stream; for that format, pipe it into tr2otf2"
    done
    assert [ ! -e part.otf2 ]
}

@test "a kernel or a wait that an edge cuts is counted once" {
    trace=$DATA/tau/opencl-mpi
    edge=$(trdump "$trace" | awk '$4 == "enter" && $5 == "scale" { printf "%.6f", $1 + 1e-6; exit }')
    for report in deviceprofile devicewaits; do
        same_text <(sums_of $report rank count "$trace" 0:) <(sums_of $report rank count "$trace" ":$edge" "$edge:")
    done
}

@test "a window is judged by the end of the input, not of the calls that stay" {
    run -0 trfilter --time 14us: --min-duration 1ms "$DATA/otf2/intercomm" -o out
}
