#!/usr/bin/env bats
# Whole CLOG2 files. The expected counts are those of MPE's own tools, or of the programs' source.
load mpe

@test "recorded traces have their states, solo events and messages" {
    expect_totals "$MPE" << END
ring.clog2 4 52 8 20 20 50000
ring-skewed.clog2 4 52 8 20 20 50000
imbalance-static.clog2 4 44 8 0 0 0
imbalance-moving.clog2 4 44 8 0 0 0
subcomm.clog2 4 56 16 12 12 3000993
stencil.clog2 4 1428 8 400 400 307200
stencil-smallblocks.clog2 4 1444 8 400 400 307200
userstates.clog2 4 141 24 12 12 24000
intercomm.clog2 4 29 24 3 3 209
END
}

@test "other people's traces have theirs" {
    need_shared mpe/public
    expect_totals "$PUBLIC" << END
matrix-5.clog2 5 790 5 240 240 30720
plate-3.clog2 3 23820 0 0 0 0
unclosed-5.clog2 5 65 0 0 0 0
cartesian-16.clog2 16 248 128 0 0 0
nameless-16.clog2 16 2206 16 390 390 587670720
threads-4.clog2 4 768 8 360 360 1440
END
    assert_equal "$(matrix_of "$PUBLIC/matrix-5.clog2")" \
        "0,1,30,3840 1,2,60,7680 2,3,60,7680 3,4,60,7680 4,0,30,3840"
}

@test "message matrices are the true ones, in world ranks" {
    assert_equal "$(matrix_of "$MPE/ring.clog2")" "0,1,5,5000 1,2,5,10000 2,3,5,15000 3,0,5,20000"
    assert_equal "$(matrix_of "$MPE/subcomm.clog2")" \
        "0,3,1,3000000 1,0,1,10 1,2,2,333 2,0,4,320 3,0,1,30 3,1,3,300"
    assert_equal "$(matrix_of "$MPE/stencil.clog2")" \
        "0,1,50,51200 0,3,50,25600 1,0,50,25600 1,2,50,51200 2,1,50,25600 2,3,50,51200 3,0,50,51200 3,2,50,25600"
    assert_equal "$(matrix_of "$MPE/intercomm.clog2")" "0,3,1,100 1,1,1,7 2,1,1,102"
}

@test "TAU and Score-P give the same matrices" {
    for program in ring stencil subcomm; do
        tau=$DATA/tau/$program
        [[ $program == ring ]] && tau=$SAMPLES/ring
        assert_equal "$(matrix_of "$tau")" "$(matrix_of "$MPE/$program.clog2")"
        assert_equal "$(matrix_of "$DATA/otf2/$program")" "$(matrix_of "$MPE/$program.clog2")"
    done
}

@test "times in calls are those recorded" {
    assert_equal "$(seconds_in MPI_Recv "$MPE/ring.clog2")" "0.987 0.733 0.688 0.661"
    assert_equal "$(seconds_in MPI_Allreduce "$MPE/imbalance-static.clog2")" "1.217 1.217 0.000 1.227"
    assert_equal "$(seconds_in MPI_Allreduce "$MPE/imbalance-moving.clog2")" "0.924 0.949 0.938 0.930"
}

@test "receives completed out of order pair by size" {
    # 111 bytes take from 0.10866 s to 0.13953 s, and 222 from 0.13263 s to 0.13953 s. Crosswise,
    # the longest would be 0.030864 s.
    run -0 trreport --csv --messageprofile "$MPE/subcomm.clog2"
    assert_line --regexp '^1,2,2,333,[0-9.]+,0\.006894[0-9]+,0\.030868[0-9]+'
}

@test "both sides of an inter-communicator use one definition" {
    run -0 --separate-stderr trreport --messageprofile "$MPE/intercomm.clog2"
    assert_equal "${stderr?}" ""
    assert_equal "$(trdump "$MPE/intercomm.clog2" | awk '/tag=4/ { print $NF }' | uniq -c | wc -l)" 1
}

@test "a collective lies just inside its call, on its communicator" {
    run -0 bash -c "trdump '$MPE/imbalance-static.clog2' | grep ' 2 0 ' | grep -m1 -A3 'enter MPI_Allreduce' | cut -d' ' -f4-"
    assert_output "enter MPI_Allreduce
collective_begin
collective_end communicator=0 MPI_Allreduce
leave MPI_Allreduce"
}

@test "info values are shown as text, before their events" {
    trdump "$MPE/userstates.clog2" | awk '$2 == 0' | cut -d' ' -f4- | paste -sd'|' > events
    grep -F '|info method=gmres its=3|leave KSPSolve|' events
    grep -F '|info flops=5000000000|enter MatMult|' events
    grep -F '|info it=0 residual=0.5|mark Iteration|' events
    grep -F '|info tol=0.25 flags=beef id=123456789a.|mark Converged|' events
}

@test "a C string as info loses the junk after it" {
    need_shared mpe/public
    run -0 bash -c "trdump '$PUBLIC/plate-3.clog2' | cut -d' ' -f4- | sort -u"
    assert_output "enter reduction
info reduciton
leave reduction"
}

@test "undefined states get MPE's own names, or a number" {
    trdump "$MPE/userstates.clog2" | grep -c 'enter state 612$' | grep -x 4
    names() { trdump -q "$1" | awk '$4 ~ /enter|mark/ { print $5 }' | LC_ALL=C sort -u | paste -sd' '; }
    assert_equal "$(names "$MPE/stencil-rank2-unmerged.clog2")" \
        "$(names "$MPE/stencil-smallblocks.clog2")"
    need_shared mpe/public
    run -0 names "$PUBLIC/nameless-16.clog2"
    assert_output --partial "MPI_Isend"
    refute_output --regexp "state|event"
}

@test "threads are timelines, on their hosts" {
    need_shared mpe/public
    run -0 trinfo --locations --csv "$PUBLIC/threads-4.clog2"
    assert_line --regexp '^0,2,thread,fitnsu-1135-2,'
}

@test "one rank's unmerged file has that rank's part of the merged one" {
    calls() { trdump -q "$1" | awk '$2 == 2 { if (!n++) start = $1; $1 = sprintf("%.9f", $1 - start); print }'; }
    diff <(calls "$MPE/stencil-rank2-unmerged.clog2") <(calls "$MPE/stencil-smallblocks.clog2")
    run -0 trinfo "$MPE/stencil-rank2-unmerged.clog2"
    assert_line --partial "hold 1 of the run's 4 ranks"
}

@test "unmerged files merge as MPE merged them" {
    events() { trdump "$@" | sed 's/ communicator=[0-9]*//'; }
    for program in subcomm intercomm; do
        files=("$MPE/$program-unmerged"/*)
        diff <(events "$MPE/$program-unmerged") <(events "$MPE/$program-merged.clog2")
        diff <(trreport -q --csv --messageprofile "${files[3]}" "${files[1]}" "${files[0]}" "${files[2]}") \
            <(trreport -q --csv --messageprofile "$MPE/$program-merged.clog2")
    done
}

@test "gzip, a pipe and a stream change nothing" {
    trdump "$MPE/userstates.clog2" > expected
    gzip -c "$MPE/userstates.clog2" > run.clog2.gz
    trdump run.clog2.gz | diff - expected
    gzip -dc run.clog2.gz | trdump | diff - expected
    trmerge "$MPE/userstates.clog2" | trdump | diff - expected
}
