#!/usr/bin/env bats
# The options of the profiles, through trreport. tests/unit/profiles.c has their properties.
load common

RING=$DATA/otf2/ring

# rows COLUMNS OPTION...: those columns of the CSV, a row a word.
rows() {
    trreport -q --csv "${@:2}" | tail -n +2 | cut -d, -f"$1" | paste -sd' '
}

# alog_of NAME...: a log in which each function calls the next, 10 us later; all return 10 us apart.
alog_of() {
    local name id=0 time=0
    local -A ids
    for name; do
        [[ -v ids[$name] ]] && continue
        ids[$name]=$((id += 2))
        echo "-13 0 $id $((id + 1)) 0 0 red:gray $name"
    done
    for name; do echo "${ids[$name]} 0 0 0 0 $((time += 10))"; done
    for ((id = $#; id > 0; id--)); do echo "$((ids[${!id}] + 1)) 0 0 0 0 $((time += 10))"; done
}

@test "the function profile of a simulated program is its truth, in every format" {
    program=(--ranks 5 --threads 2 --depth 6 --functions 4 --steps 12)
    trgen --tau tau --otf2 otf2 "${program[@]}"
    trgen --truth functions "${program[@]}" | sort > truth
    for trace in tau otf2; do
        same_text truth <(trreport -q --csv --functionprofile $trace | grep -v '^.TAU' | cut -d, -f1,3- | sort)
    done
}

@test "recursion counts once, in functions and in call paths" {
    alog_of main solve helper solve > run.alog
    assert_equal "$(rows 1,3- --functionprofile --sort function run.alog)" \
        "helper,1,0.000030000,0.000020000 main,1,0.000070000,0.000020000 solve,2,0.000050000,0.000030000"
    run -0 trreport --csv --callpaths run.alog
    assert_line "2,0.000050000,0.000030000,main > solve"
    assert_line "1,0.000020000,0.000020000,main > solve > helper"
}

@test "C++ names are demangled, and a name that only looks mangled is kept" {
    alog_of _ZN4mesh4Grid6refineEi _ZN4mesh4Grid6refineEid _Zebra > run.alog
    run -0 trreport --csv --functionprofile run.alog
    assert_line --regexp '^mesh::Grid::refine\(int\),'
    assert_line --regexp '^"mesh::Grid::refine\(int, double\)",'
    assert_line --regexp '^_Zebra,'
}

@test "--by splits or joins the functions" {
    assert_equal "$(rows 1,2,4 --functionprofile --by rank --function MPI_Send "$RING")" \
        "0,MPI_Send,5 1,MPI_Send,5 2,MPI_Send,5 3,MPI_Send,5"
    assert_equal "$(rows 1,2,4 --functionprofile --by node --function MPI_Send "$RING")" "vm,MPI_Send,20"
    assert_equal "$(rows 1,2 --functionprofile --by group "$RING")" "MPI,60 Application,24"
    assert_equal "$(rows 1,2 --functionprofile --by thread --function work_ms "$DATA/otf2/hybrid")" "0,0 0,1 1,0 1,1"
    run -2 trreport --functionprofile --by tag "$RING"
    assert_output --partial 'functionprofile cannot be grouped by "tag"; it can by function, rank'
}

@test "--sort and --top" {
    assert_equal "$(rows 1 --functionprofile --top 2 "$RING")" "MPI_Recv work_ms"
    assert_equal "$(rows 1 --functionprofile --sort inclusive --top 1 "$RING")" "main"
    assert_equal "$(rows 1,4 --messageprofile --sort bytes --top 2 "$RING")" "3,20000 2,15000"
    run -0 trreport --functionprofile --top 2 "$RING"
    assert_line "The first 2 of 9 rows."
    run -2 trreport --functionprofile --sort speed "$RING"
    assert_output --partial 'no column "speed" to sort by; there are: function, group, calls'
    run -2 trreport --functionprofile --top 0 "$RING"
}

@test "the call paths have the times that Scalasca finds" {
    # Both to the microsecond.
    same_text <(awk -F, '$1 == "time" && $2 ~ /^main/ { printf "%s,%s,%.6f\n", $3, $2, $4 }' "$RING/scalasca.csv" | sort) \
        <(trreport --csv --callpaths --by rank "$RING" | awk -F, 'NR > 1 { gsub(" > ", "/"); printf "%s,%s,%.6f\n", $1, $5, $4 }' | sort)
}

@test "collectives are counted alike from every tracer" {
    for trace in "$DATA"/{tau/stencil,mpe/stencil.clog2,otf2/stencil,otf2/stencil-eztrace}; do
        assert_equal "$(rows 1-3 --collopprofile "$trace")" "MPI_Allreduce,0,5 MPI_Allreduce,1,5 MPI_Allreduce,2,5 MPI_Allreduce,3,5"
    done
    assert_equal "$(rows 1,2,4,5 --collopprofile --by operation "$DATA/otf2/stencil")" "MPI_Allreduce,20,640,640"
}

@test "messages by size and by tag are the same from every tracer" {
    for trace in "$SAMPLES/ring" "$DATA/mpe/ring.clog2" "$RING"; do
        assert_equal "$(rows 1-4 --messageprofile --by size "$trace")" "512,1023,5,5000 1024,2047,5,10000 2048,4095,10,35000"
        assert_equal "$(rows 1-3 --messageprofile --by tag "$trace")" "7,20,50000"
    done
}

@test "the fit finds the latency and bandwidth that the times were made from" {
    # 20 us and 100 bytes a microsecond; every second message also waits.
    for bytes in 100 1000 10000 100000; do
        for wait in 0 5000; do
            echo "-101 0 0 1 0 $((time += 10000)) 7 $bytes"
            echo "-102 1 0 0 0 $((time + 20 + bytes / 100 + wait)) 7 $bytes"
        done
    done > run.alog
    run -0 jq -c '.latency[] | [.count, .size_classes, .latency_s * 1e6, .bytes_per_second / 1e6] | map(round)' \
        <(trreport -q --json --latency run.alog)
    assert_output "[8,4,20,100]"
    run -0 trreport -q --latency run.alog
    assert_output --regexp " 95\.[0-9]+ MiB "
}

@test "clocks that disagree give no fit" {
    run -0 trreport --csv --latency "$DATA/mpe/ring-skewed.clog2"
    assert_output --partial "some messages arrive before they are sent"
    assert_line --regexp ',20,3,,,$'
}

@test "several reports in one pass, even from a pipe, are those asked for one by one" {
    reports=(--functionprofile --callpaths --messageprofile --collopprofile --loadbalance --deviceprofile)
    trgen --otf2 wide --ranks 40 --pattern random
    for trace in "$SAMPLES"/{a.stf,opencl} "$DATA"/{tau/stencil,otf2/stencil,otf2/hybrid} wide; do
        for report in "${reports[@]}"; do trreport -q --json "$report" "$trace"; done | jq -s add > apart
        for jobs in 1 3; do
            same_text apart <(trreport -q --json --jobs $jobs "${reports[@]}" "$trace" | jq .)
        done
        same_text apart <(trmerge -q "$trace" | trreport -q --json "${reports[@]}" | jq .)
    done
}

@test "a window cuts the calls and takes the messages sent in it" {
    alog_of main solve > run.alog
    assert_equal "$(rows 1,3- --functionprofile --sort function --time 5us:15us run.alog)" \
        "main,0,0.000010000,0.000005000 solve,1,0.000005000,0.000005000"
    sent=$(trdump "$RING" | awk '$4 == "send" && $1 >= 0.3 && $1 < 0.7' | wc -l)
    assert [ "$sent" -gt 0 ]
    assert_equal "$(rows 2 --messageprofile --by tag --time 300ms:0.7 "$RING")" "$sent"
    assert_equal "$(matrix_of --ranks 1-2 "$RING")" "1,2,5,10000 2,3,5,15000"
    assert_equal "$(rows 2 --collopprofile --ranks 0,3 "$RING")" "0 3"
}

@test "traceanalyzer's command lines work" {
    trreport --csv --messageprofile --time 200us:900us "$SAMPLES/a.stf" -o window
    run -1 cmp -s window <(trreport --csv --messageprofile "$SAMPLES/a.stf")
    assert [ "$(wc -l < window)" -gt 1 ]
    same_text window <(trreport --csv --messageprofile --starttime=200000 --endtime=900000 "$SAMPLES/a.stf")
    same_text window <(trreport --cli --csv --messageprofile -s200000 -e900000 "$SAMPLES/a.stf")
    trreport --cli -ofirst --functionprofile "$SAMPLES/a.stf"
    trreport --cli --functionprofile --dump=second "$SAMPLES/a.stf"
    same_text first second
    run -2 trreport --cli --messageprofile --starttime=soon "$SAMPLES/a.stf"
    assert_output --partial "--starttime"
}

@test "traceanalyzer's other options name ours" {
    run -2 trreport --cli --functionprofile -t3 "$SAMPLES/a.stf"
    assert_output --partial "--tgroup is not taken; use --by rank"
    run -2 trreport --cli --functionprofile --funcformat TFNEIS "$SAMPLES/a.stf"
    assert_output --partial "use --csv or --json"
    run -2 trreport --cli --ideal -u -o ideal.stf "$SAMPLES/a.stf"
    assert_output --partial "--efficiency"
}
