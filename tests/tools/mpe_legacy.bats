#!/usr/bin/env bats
# CLOG and ALOG.
load mpe

ALOG=$MPE/made-up.alog

@test "real files have their states and messages" {
    need_shared mpe/public
    expect_totals "$PUBLIC" << END
fpilog.clog 4 114 0 39 39 1608
arrowtest.clog 4 12 0 4 4 48
nesttest.clog 1 119 0 0 0 0
simple.clog 4 80 0 0 0 0
srtest.alog 3 36 0 15 15 180
sam_hyp.alog 16 296 1 0 0 0
late_send.alog 5 328 0 0 0 0
END
}

@test "MPI's calls get their standard names, and the program's states keep theirs" {
    need_shared mpe/public
    names() { trdump "$PUBLIC/$1" | sed -n 's/.* enter //p' | LC_ALL=C sort -u | paste -sd,; }
    assert_equal "$(names arrowtest.clog)" "MPI_Barrier,MPI_Recv,MPI_Send"
    assert_equal "$(names srtest.alog)" "MPI_Barrier,MPI_Recv,MPI_Send"
    assert_equal "$(names simple.clog)" "Broadcast,Compute,Reduce,Sync"
    assert_equal "$(names late_send.alog)" "Assign job,Computing,Drawing,Waiting for job"
}

@test "ALOG: any order, a timer that wraps, an event between two states, and comments" {
    run -0 trdump "$ALOG"
    assert_output '0.000000000 0 0 enter Set up
0.000200000 0 0 leave Set up
0.000200000 0 0 enter Solve
0.000300000 0 0 enter MPI_Send
0.000310000 0 0 send peer=1 tag=99 bytes=12
0.000320000 0 0 leave MPI_Send
0.000350000 1 0 receive peer=0 tag=99 bytes=12
0.000400000 1 0 info data=42 text=in "row", 3
0.000400000 1 0 mark Found it
0.000500000 1 0 enter MPI_Barrier
0.000500000 1 0 collective_begin
0.000800000 0 0 leave Solve
0.000850000 0 0 enter MPI_Barrier
0.000850000 0 0 collective_begin
0.000950000 0 0 collective_end MPI_Barrier
0.000950000 0 0 leave MPI_Barrier
0.000960000 1 0 collective_end MPI_Barrier
0.000960000 1 0 leave MPI_Barrier
0.000970000 1 0 mark event 8
0.001700000 1 0 mark event 8'
    trdump --csv "$ALOG" | grep -F ',"data=42 text=in ""row"", 3"'
}

@test "ALOG as editors save it" {
    trdump "$ALOG" > expected
    sed 's/$/\r/' "$ALOG" | trdump | diff - expected
    sed G "$ALOG" | gzip | trdump | diff - expected
    sed -E 's/^(\S+) (\S+) /\1\t\2   /' "$ALOG" | trdump | diff - expected
    { printf '\xef\xbb\xbf' && head -c -1 "$ALOG"; } | trdump | diff - expected
    { echo "Run of Monday" && cat "$ALOG"; } | trdump -q | diff - expected
    iconv -t UTF-16 "$ALOG" > wide.alog
    run -2 trdump wide.alog
    assert_output --partial "UTF-16"
    tr ' ' , < "$ALOG" > commas.alog
    run -2 trdump commas.alog
    assert_output "trdump: error: commas.alog: does not start with ALOG records: six integers between blanks"
}

@test "a cut or bad ALOG line is named" {
    head -n 21 "$ALOG" > bad.alog
    run -1 trinfo bad.alog
    assert_line --partial "bad.alog: line 21: the file ends after 11 of its 14 events"
    head -c -2 "$ALOG" > bad.alog
    run -1 trinfo bad.alog
    assert_line --partial "bad.alog: line 24: the file is cut off in this line"
    sed '14s/ 12$//' "$ALOG" > bad.alog
    run -1 trinfo bad.alog
    assert_line --partial "line 14: a message lacks its tag or size"
    sed '16s/900/9x0/' "$ALOG" > bad.alog
    run -1 trinfo bad.alog
    assert_line --partial "line 16: does not start with the six integers of a record"
    assert_equal "$(totals_of bad.alog)" "1 3 0 1 0 12"
}

@test "a cut or bad CLOG record is named" {
    need_shared mpe/public
    head -c 1050 "$PUBLIC/arrowtest.clog" > bad.clog
    run -1 trinfo bad.clog
    assert_line --partial "bad.clog: byte 1024: the file is cut off in a record"
    assert_equal "$(matrix_of bad.clog)" "0,1,1,12"
    trdump -q bad.clog 2> /dev/null | grep "0 0 leave MPI_Send"
    changed_copy "$PUBLIC/arrowtest.clog" bad.clog 1035 '\x63'
    run -1 trinfo < <(gzip -c bad.clog)
    assert_line --partial "byte 1024: unknown record type 99"
}
