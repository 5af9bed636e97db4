#!/usr/bin/env bats
# Reading OTF2. The expected files come from the text of otf2-print.
load common
load otf2

@test "recorded archives have their messages, calls and times" {
    for archive in "$OTF2"/*/; do
        has_expected_tables "$archive"
        has_expected_counts "$archive"
    done
}

@test "other people's archives have theirs" {
    need_shared otf2/public
    for archive in "$SHARED"/otf2/public/*/; do
        has_expected_tables "$archive"
        has_expected_counts "$archive"
    done
}

@test "the call paths have the visits and times that Score-P's own profile has" {
    need_shared otf2/public
    for name in late-sender-barrier subcomms-10; do
        trreport -q --csv --callpaths --by rank "$SHARED/otf2/public/$name" |
            python3 "$BATS_TEST_DIRNAME/otf2_callpaths.py" "$SHARED/otf2/public/$name/scorep-profile.csv"
    done
}

@test "ring, stencil and subcomm have their true matrix from TAU, MPE and Score-P" {
    local -A truth=(
        [ring]="0,1,5,5000 1,2,5,10000 2,3,5,15000 3,0,5,20000"
        [stencil]="0,1,50,51200 0,3,50,25600 1,0,50,25600 1,2,50,51200 2,1,50,25600 2,3,50,51200 3,0,50,51200 3,2,50,25600"
        [subcomm]="0,3,1,3000000 1,0,1,10 1,2,2,333 2,0,4,320 3,0,1,30 3,1,3,300"
    )
    for name in ring stencil subcomm; do
        tau=$DATA/tau/$name
        [[ $name != ring ]] || tau=$SAMPLES/ring
        for trace in "$tau" "$DATA/mpe/$name.clog2" "$OTF2/$name" "$OTF2/$name-eztrace"; do
            assert_equal "$trace $(matrix_of "$trace")" "$trace ${truth[$name]}"
        done
    done
}

@test "an anchor may have any name, and is found in its folder" {
    same_text <(trdump "$OTF2/ring-eztrace") <(trdump "$OTF2/ring-eztrace/eztrace_log.otf2")
}

@test "clock offsets are applied as otf2-print applies them" {
    rate=$(sed -n 's/^ticks_per_second: //p' "$OTF2/stencil/expected.txt")
    otf2-print "$OTF2/stencil/traces.otf2" | awk '/^(ENTER|LEAVE) / { print $2, $3 }' | sort -s -k1,1n > theirs
    trdump "$OTF2/stencil" | awk '$4 ~ /^(enter|leave)$/ { print $2, $1 }' | sort -s -k1,1n > ours
    start=$(sort -k2,2n theirs | awk 'NR == 1 { print $2 }')
    # shellcheck disable=SC2016
    run -0 awk -v rate="$rate" -v start="$start" \
        '{ off = ($2 - start) / rate - $4; near += $1 == $3 && off * off < 1.1e-18 } END { print near, NR }' \
        <(paste -d' ' theirs ours)
    calls=$(records_of "$OTF2/stencil" ENTER LEAVE)
    assert_output "$calls $calls"
}

@test "receives match in the order of posting, not of completion" {
    run -0 trreport -q --csv --waitstates "$OTF2/subcomm"
    assert_line --regexp '^late_sender,2,MPI_Wait,1,0\.0200'
}

@test "ranks need not be location ids, and peers and roots are world ranks" {
    assert_equal "$(matrix_of "$OTF2/intercomm")" "0,1,2,210 0,2,1,300 0,3,1,100 2,0,1,400 3,2,1,20"
    run -0 trdump "$OTF2/intercomm"
    assert_line --regexp ' 0 0 collective_end peer=1 bytes=0 received=8 .*MPI_Bcast'
    assert_line --regexp ' 1 0 collective_end peer=1 bytes=8 received=0 .*MPI_Bcast'
    assert_line --regexp ' 2 0 collective_end bytes=0 received=0 .*MPI_Bcast'
}

@test "non-blocking messages on split communicators all find their receive" {
    need_shared otf2/public/subcomms-10
    run -0 trreport --csv --messageprofile "$SHARED/otf2/public/subcomms-10"
    refute_output --partial "no other end"
    refute_line --regexp ',$'
}

@test "MPI_Init and MPI_Finalize are no collective operations, though Score-P 8 records them so" {
    need_shared otf2/public/collectives-v3
    run -0 trreport --csv --collopprofile --by operation "$SHARED/otf2/public/collectives-v3"
    assert_equal "$(cut -d, -f1,2 <<< "$output" | xargs)" "operation,count MPI_Bcast,4"
}

@test "a cancelled send is not traffic" {
    otf2case cancel cancel
    run -0 trreport --csv --messageprofile cancel
    assert_output "sender,receiver,count,bytes,total_s,min_s,max_s
0,0,1,7,0.000020000,0.000020000,0.000020000"
}

@test "MPI_Put is noted, and an archive without it has no such note" {
    run -0 trreport --messageprofile "$OTF2/requests"
    assert_output --partial "one-sided transfers between processes are not counted"
    otf2case device device
    run -0 trreport --messageprofile device
    refute_output --partial "one-sided"
}

@test "OpenMP workers are threads of their rank" {
    run -0 trinfo --csv --locations "$OTF2/hybrid"
    assert_line --regexp '^0,1,thread,vm,18,9,.*,OMP thread 1$'
    assert_equal "$(fact_of ranks "$OTF2/hybrid") $(fact_of threads "$OTF2/hybrid")" "2 4"
}

@test "two metrics in one record are two readings" {
    assert_equal "$(fact_of counter_readings "$OTF2/ring-rusage")" $((2 * $(records_of "$OTF2/ring-rusage" METRIC)))
    run -0 trdump "$OTF2/ring-rusage"
    assert_line -n 0 "0.000000000 1 0 counter value=7200768 ru_maxrss"
    assert_line -n 1 --regexp '^0.000000000 1 0 counter value=0.05978[0-9]* ru_utime$'
}

@test "a stream's regions are kernels and its transfers copies; a metric is scaled" {
    run -0 dump_of device
    assert_line "0 0 0 counter value=1.5 power"
    run -0 trreport --csv --deviceprofile device
    assert_line --regexp ',kernel,scale,1,0.000010000,'
    assert_line --regexp ',copy_in,Copy to device,1,0.000005000,4096'
    assert_line --regexp ',copy_out,Copy from device,1,0.000002000,512'
}

@test "real device copies have the bytes that otf2-print shows" {
    need_shared otf2/public
    for name in opencl mpi-omp-cuda cloverleaf-openacc; do
        archive=$SHARED/otf2/public/$name
        otf2-print "$archive/traces.otf2" | sed -En 's/^RMA_(PUT|GET) .*Bytes: ([0-9]+).*/\2/p' | sort -n > theirs
        same_text theirs <(trdump -q "$archive" | sed -En 's/.* command bytes=([0-9]+) .*/\1/p' | sort -n)
    done
}

@test "a task that APEX renames ends at its leave" {
    run -0 dump_of apex
    assert_output "0 0 0 enter main
10 0 0 leave main
50 0 0 enter solve
55 0 0 leave solve"
}

@test "the tasks of a real APEX run take the time between each enter and the next leave" {
    need_shared otf2/public/apex-tasks
    archive=$SHARED/otf2/public/apex-tasks
    total=$(otf2-print "$archive/APEX.otf2" |
        awk '$1 == "ENTER" { sum -= $3 } $1 == "LEAVE" { sum += $3 } END { print sum }')
    run -0 jq '[.functionprofile[].inclusive_s] | add * 1e9 | round' <(trreport --json --functionprofile "$archive")
    assert_output "$total"
}

@test "calling contexts and samples become calls" {
    run -0 dump_of contexts
    assert_output "0 0 0 enter main
0 0 0 enter solve
20 0 0 leave solve
20 0 0 enter solve
30 0 0 enter MPI_Wait
35 0 0 leave MPI_Wait
40 0 0 leave solve
50 0 0 leave main"
}

@test "a buffer flush is a call inside the one that it delayed" {
    otf2case flush flush
    run -0 trreport --csv --functionprofile flush
    assert_line "TRACE BUFFER FLUSH,Tracer,1,0.000030000,0.000030000"
    assert_line "solve,Application,1,0.000040000,0.000010000"
    assert_output --partial "the tracer stopped to write its buffer"
}

@test "more locations than files may be open, in any number of threads" {
    program=(--ranks 150 --threads 2 --pattern stencil --steps 4)
    trgen --otf2 wide "${program[@]}"
    ulimit -n 64
    for jobs in 1 5; do
        same_text <(trgen --truth messages "${program[@]}") <(trreport --csv --messageprofile --jobs $jobs wide)
        trdump --jobs $jobs wide -o "events$jobs"
    done
    same_text events1 events5
}
