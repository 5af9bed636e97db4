#!/usr/bin/env bats
# trmerge --sync on real tracers' files. tests/unit/clock_repair.c has the properties.
load common

# backward_pairs TRACE: how many pairs of ranks have a message that takes a negative time.
backward_pairs() {
    trreport -q --csv --messageprofile "$1" | awk -F, 'NR > 1 && $6 < 0 { n++ } END { print n + 0 }'
}

assert_repaired() {
    refute [ "$(backward_pairs "$1")" = 0 ]
    run -0 trmerge --sync "$1" -o synced.trs
    assert_output --partial "clocks were repaired"
    assert_equal "$(backward_pairs synced.trs)" 0
    assert_equal "$(matrix_of synced.trs)" "$(matrix_of "$1")"
    assert_equal "$(fact_of events synced.trs)" "$(fact_of events "$1")"
    assert_equal "$(trdump -q synced.trs | head -1 | cut -d' ' -f1)" 0.000000000
    assert_unchanged synced.trs
}

assert_unchanged() {
    trdump -q "$1" -o before.txt
    trmerge -q --sync "$1" | trdump -q | cmp - before.txt
}

# late_kernels TRACE: kernels that are still running when a clFinish returns.
late_kernels() {
    trdump -q "$1" | awk '$5 == "smooth" { running[$2] = $4 == "enter" }
        $4 == "leave" && $5 == "clFinish" { n += running[$2] } END { print n + 0 }'
}

@test "no message runs backwards between two hosts under TAU" {
    need_shared tau/public/two-hosts-2021-merged
    assert_repaired "$SHARED/tau/public/two-hosts-2021-merged"
}

@test "no message runs backwards in a threaded MPE log whose clocks are seconds apart" {
    need_shared mpe/public/threads-4.clog2
    assert_repaired "$SHARED/mpe/public/threads-4.clog2"
}

@test "no message runs backwards in the recorded EZTrace and Score-P traces" {
    for trace in otf2/ring-eztrace otf2/stencil; do
        assert_repaired "$DATA/$trace"
    done
}

@test "a trace whose clocks are in order comes out unchanged" {
    for trace in tau/stencil tau/subcomm tau/threads tau/opencl-2.32 otf2/ring otf2/subcomm; do
        assert_unchanged "$DATA/$trace"
    done
}

@test "a device queue that is 2 ms late is set by its copies" {
    assert_equal "$(late_kernels "$DATA/tau/opencl")" 5
    run -0 trmerge --sync "$DATA/tau/opencl" -o synced.trs
    assert_output --regexp 'device clocks .* 1\.9[0-9]+ ms \(rank 0, thread 1\)'
    assert_equal "$(late_kernels synced.trs)" 0
    assert_equal "$(trdump synced.trs | awk '$5 ~ /WriteBuffer$/ { print $4, $5 }' | paste -sd,)" \
        "enter clEnqueueWriteBuffer,enter WriteBuffer,leave WriteBuffer,leave clEnqueueWriteBuffer"
}

@test "each queue has its own error, and only those that are off move" {
    trmerge -q --sync "$DATA/tau/opencl-mpi" -o synced.trs
    assert_equal "$(late_kernels synced.trs)" 0
    run -0 trmerge --sync "$DATA/tau/opencl-2queues" -o synced.trs
    assert_output --regexp ' 1\.[34][0-9]+ ms \(rank 0, thread 1\)'
}

@test "a pipe is repaired as a file is, and TAU output keeps the repair" {
    trgen --tau run --ranks 6 --steps 200 --offset 5000 --drift 200
    trmerge -q --sync run -o file.trs
    trmerge run | trmerge -q --sync | trdump -q > pipe.txt
    trdump -q file.trs | cmp - pipe.txt
    trmerge -q --sync run -o tau.trc
    assert_equal "$(backward_pairs tau.trc)" 0
}

@test "a killed job is repaired as far as it goes, and stays damaged" {
    run -1 trmerge --sync "$DATA/tau/hang-partial" -o synced.trs
    assert_equal "$(fact_of events synced.trs)" "$(fact_of events "$DATA/tau/hang-partial")"
}
