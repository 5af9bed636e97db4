#!/usr/bin/env bats
# Writing OTF2, held against otf2-print, ViTE and our own reader.
load common
load otf2

REPORTS=(--functionprofile --callpaths --messageprofile --collopprofile --latency --deviceprofile
    --loadbalance --efficiency --waitstates --criticalpath)

# converts TRACE: otf2-print accepts its archive, which has the same status, events and tables.
converts() {
    local before=0 after=0
    tr2otf2 -q "$1" -o out.otf2 2> log || before=$?
    ((before < 2)) || fail "$(cat log)"
    otf2-print -Werror --silent out.otf2 > log 2>&1 || fail "$1: $(cat log)"
    trreport --json "${REPORTS[@]}" out.otf2 -o tables 2> log || after=$?
    assert_equal "$1: status $after" "$1: status $before"
    same_text tables <(trreport --json "${REPORTS[@]}" "$1" 2> log) || fail "$1"
    # Events of one instant on different timelines have no order.
    same_text <(trdump "$1" 2> log | awk '$4 != "info"' | sort -s -k2,3) \
        <(trdump out.otf2 2> log | sort -s -k2,3) || fail "$1"
}

@test "TAU and STF convert" {
    for trace in "$SAMPLES"/{ring,opencl,a.stf} \
        "$DATA"/tau/{stencil-flush,stencil-throttled,subcomm,threads,limits,ring-metrics,opencl-mpi,hang-partial}; do
        converts "$trace"
    done
}

@test "MPE's logs convert" {
    for trace in "$DATA"/mpe/{{ring-skewed,subcomm,intercomm,userstates,stencil-rank2-unmerged}.clog2,killed,made-up.alog}; do
        converts "$trace"
    done
}

@test "OTF2, streams and GPU logs convert" {
    otf2case cancel cancel && otf2case device device
    for trace in "$OTF2"/{subcomm,subcomm-eztrace,requests,hybrid,intercomm,ring-rusage} cancel device \
        "$DATA"/trs/version-1-requests.trs "$DATA"/gpu/{*.json,*.csv,*.atp,opencl_profile_0.log,rocprofv3}; do
        converts "$trace"
    done
}

@test "other people's traces convert" {
    need_shared otf2/public
    for trace in "$SHARED"/otf2/public/*/ "$SHARED"/mpe/public/*.{clog2,clog,alog} \
        "$SHARED"/stf/public/{allpairs,halo,nomsg}* "$SHARED"/tau/public/{spawn,two-hosts,wave2d}* \
        "$SHARED"/gpu/public/{*.gz,*.csv,*.json,*timestamps.log}; do
        converts "$trace"
    done
}

@test "otf2-print sees the true messages" {
    tr2otf2 "$DATA/mpe/subcomm.clog2" -o out.otf2
    run -0 bash -c "otf2-print out.otf2 |
        sed -En 's/^MPI_I?SEND +([0-9]+) .*Receiver: [0-9]+ \(\"[^\"]*\" <([0-9]+)>.*Length: ([0-9]+).*/\1,\2 \3/p' |
        awk '{ n[\$1]++; bytes[\$1] += \$2 } END { for (pair in n) print pair \",\" n[pair] \",\" bytes[pair] }' | sort"
    assert_output "$(tail -n +2 "$OTF2/subcomm/expected-messages.csv" | tr -d '\r')"
}

@test "ViTE draws the 20 messages of ring from each tracer" {
    need_program vite
    trmerge -q --sync "$OTF2/ring-eztrace" -o eztrace.trs
    for trace in "$SAMPLES/ring" "$DATA/mpe/ring.clog2" "$OTF2/ring" eztrace.trs; do
        rm -f out.svg && tr2otf2 -q "$trace" -o out.otf2
        HOME=$PWD QT_QPA_PLATFORM=offscreen timeout 60 vite out.otf2 -e out.svg
        assert_equal "$(grep -c '<polygon' out.svg)" 20
    done
}

# count_in_archive PATTERN: the lines of otf2-print that have it.
count_in_archive() {
    otf2-print out.otf2 | grep -Ec "$1" || true
}

@test "each rank has one MPI_Init and one MPI_Finalize, which Scalasca needs" {
    trfilter -q --time 0.5:0.8 "$OTF2/ring" -o window.trs
    for trace in "$SAMPLES/ring" "$DATA/mpe/ring.clog2" "$OTF2"/{ring,subcomm-eztrace} window.trs; do
        tr2otf2 -q "$trace" -o out.otf2
        run -0 bash -c "otf2-print out.otf2 | awk '\$1 == \"ENTER\" && \$5 ~ /^.MPI_/ {
            calls[\$2] = calls[\$2] \$5 } END { for (rank in calls) print calls[rank] }'"
        assert_equal "$(grep -c '^"MPI_Init".*"MPI_Finalize"$' <<< "$output")" 4
        assert_equal "$(count_in_archive '^ENTER .*"MPI_(Init|Finalize)"')" 8
    done
    tr2otf2 -q "$SAMPLES/opencl" -o out.otf2
    assert_equal "$(count_in_archive MPI_)" 0
}

@test "MPE's receives lie directly in their wait, and its reductions move data, for Scalasca" {
    tr2otf2 -q "$DATA/mpe/userstates.clog2" -o out.otf2
    run -0 bash -c "otf2-print out.otf2 | awk '\$1 == \"ENTER\" || \$1 == \"LEAVE\" { last[\$2] = \$1 \$5 }
        \$1 == \"MPI_RECV\" { print last[\$2] }' | uniq -c | xargs"
    assert_output "12 ENTERMPI_Waitall"
    assert_equal "$(count_in_archive 'ALLREDUCE.*Sent: 1, Received: 1')" 12
}

@test "Scalasca finds our late senders in MPE's ring" {
    need_program scout.mpi
    tr2otf2 -q "$DATA/mpe/ring.clog2" -o out.otf2
    choose_launcher
    "${LAUNCH[@]}" -n 4 scout.mpi ./out.otf2 < /dev/null
    assert_equal "$(awk '$1 == "mpi_latesender" { printf "%d %.6f", $2, $7 }' trace.stat)" \
        "$(trreport -q --csv --waitstates "$DATA/mpe/ring.clog2" |
            awk -F, '$1 == "late_sender" { n += $4; s += $5 } END { printf "%d %.6f", n, s }')"
}

@test "what other tools will see differently is noted" {
    run -0 tr2otf2 "$DATA/mpe/userstates.clog2" -o out.otf2
    assert_output --partial "of info values, which OTF2 has no place for, left out"
    run -1 tr2otf2 "$DATA/tau/hang-partial" -o out.otf2
    assert_output --regexp "[0-9]+ calls never left"
    run -1 trinfo out.otf2
    assert_output --regexp "out.otf2: was made from damaged input: .*the job was killed"
}

@test "a selection converts as trfilter makes it" {
    selection=(--ranks "1,3" --time 0.1:0.6)
    tr2otf2 -q "${selection[@]}" "$OTF2/ring" -o out.otf2
    otf2-print -Werror --silent out.otf2
    same_text <(trfilter -q "${selection[@]}" "$OTF2/ring" | trdump | sort -s -k2,3) \
        <(trdump out.otf2 | sort -s -k2,3)
}

@test "more timelines than files may be open" {
    trgen --tau wide --ranks 150 --threads 2 --steps 3
    ulimit -n 128
    tr2otf2 wide -o out.otf2
    same_text <(trdump wide | sort -s -k2,3) <(trdump out.otf2 | sort -s -k2,3)
}

@test "an archive never replaces its input, another tracer's archive or other files" {
    for trace in "$OTF2/ring" "$SAMPLES/ring"; do
        rm -rf ring && copy_of "$trace" ring
        run -2 tr2otf2 ring/ -o ring.otf2
        assert_output --partial "ring/: would be the archive's folder, but holds the input"
        diff -r ring "$trace"
    done
    copy_of "$OTF2/ring" scorep
    run -2 tr2otf2 ring -o scorep/traces.otf2
    assert_output --partial "is no earlier output"
    diff -r scorep "$OTF2/ring"
    tr2otf2 ring -o out.otf2 && echo mine > out/notes
    run -2 tr2otf2 ring -o out.otf2
    assert_output --partial "holds notes, which is no earlier output"
    run -2 tr2otf2 ring
    assert_output --partial "name the output NAME.otf2"
}

@test "an earlier output is replaced whole, or left whole on a full disk" {
    mkdir to && tr2otf2 -q "$OTF2/hybrid" -o to/out.otf2 && cp -r to earlier
    # libotf2 cannot close an archive after a failed write, so its memory stays.
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 run -2 bash -c "ulimit -f 4; tr2otf2 '$OTF2/stencil' -o to/out.otf2"
    assert_output --partial "to/out.otf2: cannot write"
    diff -r to earlier
    tr2otf2 "$OTF2/ring" -o to/out.otf2
    assert_equal "$(cd to && find . -type f | sort | paste -sd' ')" \
        "$(printf '%s\n' ./out.{def,otf2} ./out/{0,1,2,3}.{def,evt} | sort | paste -sd' ')"
}
