#!/usr/bin/env bats
# The TAU reader, on traces that TAU wrote. The true traffic is known from the programs' sources.
load common

RING="0,1,5,5000 1,2,5,10000 2,3,5,15000 3,0,5,20000"
STENCIL="0,1,50,51200 0,3,50,25600 1,0,50,25600 1,2,50,51200 2,1,50,25600 2,3,50,51200 3,0,50,51200 3,2,50,25600"

@test "tau: ring has its true matrix in every layout, merged or not" {
    assert_equal "$(matrix_of "$SAMPLES"/ring/tautrace.*.trc)" "$RING"
    for trace in "$DATA"/tau/ring-*; do
        assert_equal "$(matrix_of "$trace")" "$RING"
    done
}

@test "tau: other layouts and TAU's own merges give the same events" {
    trdump "$SAMPLES/ring" | sort > expected
    for trace in ring-24be ring-32le ring-32be ring-merged ring-multimerged; do
        trdump "$DATA/tau/$trace" | sort | cmp - expected
    done
}

@test "tau: stencil has its true matrix despite flushes and throttling" {
    for trace in stencil stencil-flush stencil-throttled; do
        assert_equal "$(matrix_of "$DATA/tau/$trace")" "$STENCIL"
    done
    trdump "$DATA/tau/stencil-throttled" > events
    grep -q ' enter MPI_Isend$' events
    refute grep -q THROTTLED events
}

@test "tau: sizes come from the sends, and are whole above 64 MiB" {
    assert_equal "$(matrix_of "$DATA/tau/subcomm")" \
        "0,3,1,3000000 1,0,1,10 1,2,2,333 2,0,4,320 3,0,1,30 3,1,3,300"
    assert_equal "$(matrix_of "$DATA/tau/limits")" "0,0,1,77 0,1,10,110000351 1,1,1,77"
}

@test "tau: published traces have their known traffic" {
    need_shared tau/public
    assert_equal "$(matrix_of "$SHARED/tau/public/two-hosts-2021-merged")" \
        "0,1,440,1802240 1,0,440,1802240"
    for trace in wave2d-2017 wave2d-2017-merged; do
        assert_equal "$(fact_of sends "$SHARED/tau/public/$trace")" 4800
        assert_equal "$(fact_of bytes_sent "$SHARED/tau/public/$trace")" 19200000
    done
    run -0 trreport --messageprofile "$SHARED/tau/public/two-hosts-2021-merged"
    assert_output --partial "436 messages have a negative time"
}

@test "tau: a user event is one reading, also with a flush inside it" {
    assert_equal "$(trdump "$SAMPLES/ring" | grep -c 'counter value=2000 Message size sent')" 5
    trdump "$DATA/tau/stencil-flush" | awk '/Message size sent to all/ { print $5 }' | sort | uniq -c > sizes
    assert_equal "$(xargs < sizes)" "200 value=1024 200 value=512"
    run -0 trdump "$DATA/tau/threads"
    assert_line --regexp 'value=-5 odd values$'
    assert_line --regexp 'value=1000000000000 odd values$'
    assert_line --regexp 'enter load "mesh.dat" 100%$'
    assert_line --partial 'size of "a\b" in µm'
}

@test "tau: each metric reading is kept, and metadata are not events" {
    assert_equal "$(trdump "$DATA/tau/ring-metrics" | grep -c CPU_TIME)" 184
    for trace in "$SAMPLES/ring" "$DATA/tau/ring-merged"; do
        refute grep -q Hostname <(trdump "$trace")
        assert_equal "$(trinfo --csv --metadata "$trace" | grep -c '^[0-3],Hostname,vm$')" 4
    done
}

@test "tau: a user event with a bar in its name is not metadata" {
    copy_of "$DATA/tau/threads" run
    sed -i 's/"queue length"/"queue | length"/' run/events.0.edf
    assert_equal "$(fact_of counter_readings run)" "$(fact_of counter_readings "$DATA/tau/threads")"
}

@test "tau: MPI_Init lasts until the clocks are synchronised" {
    # On rank 1 it is entered at ...150419 us, returns at ...365805 and is in step at ...437325.
    for trace in "$SAMPLES/ring" "$DATA/tau/ring-merged"; do
        # shellcheck disable=SC2016
        run -0 awk '$2 == 1 && $5 == "MPI_Init" { t = $1 - t } END { printf "%.6f", t }' <(trdump "$trace")
        assert_output 0.286906
    done
}

@test "tau: time never steps back, and an unsorted merge is sorted" {
    for trace in threads opencl opencl-merged; do
        trdump "$DATA/tau/$trace" | sort -c -s -n -k1,1
    done
    same_text <(trdump "$DATA/tau/opencl" | sort) <(trdump "$DATA/tau/opencl-merged" | sort)
}

@test "tau: queues are devices in every version, and copies have their size" {
    for trace in "$SAMPLES/opencl" "$DATA"/tau/opencl{,-2.32,-merged}; do
        assert_equal "$(trinfo -q --csv --locations "$trace" | grep device, | cut -d, -f1,2)" 0,1
        assert_equal "$(trdump "$trace" | awk '$4 == "launch" { print $5, $7 }' | xargs)" \
            "bytes=1048576 value=copy_in bytes=524288 value=copy_out"
    done
    assert_equal "$(trinfo -q --csv --locations "$DATA/tau/opencl-mpi" | grep device, | cut -d, -f1,2 | xargs)" "0,4 1,4"
    assert_equal "$(fact_of devices "$DATA/tau/opencl-2queues")" 2
    assert_equal "$(fact_of devices "$DATA/tau/threads")" 0
}

@test "tau: -e names definitions that lie elsewhere" {
    mkdir edf
    cp "$SAMPLES"/ring/*.trc .
    for node in 0 1 2 3; do cp "$SAMPLES/ring/events.$node.edf" "edf/n$node.edf"; done
    trdump "$SAMPLES"/ring/tautrace.*.0.0.trc > expected
    trdump -e edf/n{0,1,2,3}.edf tautrace.{0,1,2,3}.0.0.trc | cmp - expected
    trdump -e "$SAMPLES"/ring/events.{3,2,1,0}.edf tautrace.*.0.0.trc | cmp - expected
    run -2 trdump -e edf/n{0,1}.edf tautrace.*.0.0.trc
    assert_output --partial "2 .edf files do not fit 4 traces"
}

@test "tau: gzip and standard input read the same" {
    copy_of "$SAMPLES/ring" run
    gzip run/*
    same_text <(trdump run) <(trdump "$SAMPLES/ring")
    same_text <(trdump -e "$DATA/tau/ring-merged/tau.edf" < <(gzip < "$DATA/tau/ring-merged/tau.trc")) \
        <(trdump "$DATA/tau/ring-merged")
}

@test "tau: an .edf reads the same as editors save it" {
    trdump "$SAMPLES/ring" > expected
    for edit in 's/$/\r/' '1s/^/\xEF\xBB\xBF/' G 's/$/  /' 's/EntryExit/ENTRYEXIT/' '1i My run'; do
        rm -rf run && copy_of "$SAMPLES/ring" run
        sed -i "$edit" run/*.edf
        trdump run > events
        cmp events expected
    done
}

@test "tau: one missing .edf is damage, and none at all is an error" {
    copy_of "$SAMPLES/ring" run
    rm run/events.2.edf
    run -1 trmerge run -o out.trs
    assert_output --partial "run/events.2.edf: No such file"
    assert_equal "$(matrix_of out.trs)" "$RING"
    rm run/*.edf out.trs
    run -2 trmerge run -o out.trs
    assert_output --partial "no .edf file could be read"
    assert [ ! -e out.trs ]
}

@test "tau: a rank whose trace is missing is damage, unless only some files were named" {
    copy_of "$DATA/tau/imbalance-static" run
    rm run/tautrace.2.0.0.trc
    run -1 trreport --loadbalance run
    assert_output --partial "run/tautrace.2.0.0.trc: is missing"
    rm run/tautrace.[23].*
    run -1 trinfo run/tautrace.*.trc
    assert_output --partial "run/tautrace.2.0.0.trc: is missing, though other files of its rank are there (2 such ranks)"
    run -0 trinfo run/tautrace.0.*.trc
    rm run/events.[023].edf run/tautrace.0.*
    run -0 trinfo run
    assert_output --partial "no file holds rank 0"
}

@test "tau: files left from an earlier, larger run are not merged into this one" {
    copy_of "$SAMPLES/ring" run
    cp "$DATA"/tau/opencl-mpi/* run
    run -2 trreport --loadbalance run
    assert_output --regexp 'run/tautrace.2.0.0.trc: ends .* before run/tautrace.0.0.0.trc begins, so it is left from an earlier run;'
    run -0 trinfo run/tautrace.[01].*
    sed -i 's/Hostname | vm/Hostname | other/' run/events.[23].edf
    run -0 trinfo run
    assert_output --partial "or the hosts' clocks are that far apart"
}

@test "tau: the queues of different OpenCL devices are told apart" {
    copy_of "$DATA/tau/opencl-2queues" run
    assert_equal "$(trreport --csv --deviceusage run | grep -c 'all queues')" 1
    handle=$(trdump run | sed -n 's/.*value=\([0-9]*\) Correlation ID$/\1/p' | sort -u)
    perl -0777 -pi -e "\$old = pack 'q<', $handle; s/\Q\$old/pack 'q<', 1 << 40/ge" run/tautrace.0.0.2.trc
    run -0 trreport --csv --deviceusage run
    assert_line --regexp '^0,,[0-9.]*,0.073605000,.*,all queues of device 0$'
    assert_line --regexp '^0,,[0-9.]*,0.033374000,.*,all queues of device 1$'
}

@test "tau: a killed job gives what is whole" {
    run -1 trinfo "$DATA/tau/hang-partial"
    assert_output --partial "tautrace.1.0.0.trc: ends at byte 672"
    assert_output --partial "event id 9 is not defined"
    assert_equal "$(matrix_of "$DATA/tau/hang-partial")" "0,1,1,4 1,2,1,4 2,3,1,4 3,0,1,4"
}

@test "tau: what a merger or the tracer corrupted is named" {
    run -1 trreport --messageprofile "$DATA/tau/opencl-multimerged"
    assert_output --partial "tau_multimerge made corrupt message records of the device copies (4 skipped)"
    need_shared tau/public
    run -1 tr2slog2 "$SHARED/tau/public/spawn-2025" -o out.slog2
    assert_output --partial "the program spawned processes"
    assert_output --partial "1 exit from a call that was never entered"
    run -2 tr2slog2 "$SHARED/tau/public/no-edf-2021" -o out.slog2
    assert_output --partial "events.3.edf: No such file"
}

@test "tau: the same timeline twice is refused" {
    run -2 trinfo "$SAMPLES/ring" "$DATA/tau/ring-merged"
    assert_output --partial "rank 0, thread 0 is also in"
}

@test "tau: our merged pair reads back to the same events" {
    for trace in "$SAMPLES"/{ring,opencl} "$DATA"/tau/{limits,opencl-mpi,stencil-flush,stencil-throttled,ring-metrics}; do
        trmerge "$trace" -o tau.trc
        same_text <(trdump "$trace" | sed 's/link=[0-9]*//') <(trdump tau.trc | sed 's/link=[0-9]*//')
    done
}

@test "tau: device copies from other tracers stay copies, on their devices" {
    otf2case device device
    for trace in device "$DATA"/gpu/{rocprof.json,session.atp,opencl_profile_0.log}; do
        trmerge -q "$trace" -o tau.trc
        for side in "$trace" tau.trc; do
            trreport -q --json --deviceprofile "$side" |
                jq -c '.deviceprofile[] | [.rank, .device, .kind, .name, .count, .bytes]' |
                sort > "${side##*/}.rows"
        done
        grep -q copy_in tau.trc.rows
        diff "${trace##*/}.rows" tau.trc.rows
    done
}

@test "tau: a copy that starts between two calls does not make its host a device" {
    need_shared otf2/public/mpi-omp-cuda
    trmerge -q "$SHARED/otf2/public/mpi-omp-cuda" -o tau.trc
    run -0 trinfo tau.trc
    assert_line --regexp '^devices +2$'
}

@test "tau: -m and -a work as in tau_merge, and a last argument is no output" {
    trmerge -a -m other.edf "$SAMPLES/ring" -o app.trc
    assert_equal "$(od -An -j16 -N8 -tu8 app.trc | xargs)" 0
    assert_equal "$(matrix_of -e other.edf app.trc)" "$RING"
    for name in new.trc app.trc; do
        run -2 trmerge "$SAMPLES"/ring/tautrace.*.trc "$name"
        assert_output --partial "say -o $name"
    done
}

@test "tau: TAU's own tools read our merged pair" {
    need_program tau_convert
    need_program tau2slog2
    need_shared tools/slog2check.py
    trmerge "$SAMPLES/ring" -o tau.trc
    tau_convert -dump tau.trc tau.edf dump.txt
    assert_equal "$(grep -c MESSAGE_SEND dump.txt)" 20
    tau2slog2 tau.trc tau.edf -o out.slog2
    assert_regex "$(slog2_totals out.slog2)" "^states 92, arrows 20,"
}
