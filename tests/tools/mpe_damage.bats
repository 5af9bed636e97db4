#!/usr/bin/env bats
# CLOG2 files that are cut, corrupt or do not belong together.
load mpe

# expect_damage FILE MESSAGE [WHOLE]: status 1, the message, and the first events of the whole file.
expect_damage() {
    run -1 --separate-stderr trdump "$1"
    assert_equal "${stderr?}" "trdump: damaged: $1: $2"
    assert_output "$(trdump "${3:-$WHOLE}" | head -n "${#lines[@]}")"
    ((${#lines[@]} > 5))
}

WHOLE=$MPE/subcomm.clog2
BLOCKS=$MPE/stencil.clog2
USED="only the events before it are used"
SEND=5504 # the offset of the record that sends 111 bytes

@test "a file cut in a record keeps the names of MPI's calls" {
    head -c $((SEND + 30)) "$WHOLE" > cut.clog2
    expect_damage cut.clog2 "byte $SEND: the file is cut off in a record; $USED"
    assert_equal "$(matrix_of cut.clog2)" "1,0,1,10 2,0,4,320 3,0,1,30 3,1,3,300"
}

@test "a file cut between blocks" {
    head -c $((1024 + 65536)) "$BLOCKS" > cut.clog2
    expect_damage cut.clog2 "byte 66560: the file is cut off before its last record; $USED" "$BLOCKS"
}

@test "a file cut after its last record has all its events" {
    head -c 30000 "$WHOLE" > cut.clog2
    expect_damage cut.clog2 "byte 30000: the file is cut off after its last record; no event is lost"
    assert_output "$(trdump "$WHOLE")"
}

@test "a cut in gzip data, from a pipe" {
    gzip -c "$MPE/stencil.clog2" | head -c 20000 > cut.gz
    run -1 trinfo < cut.gz
    assert_line --partial "the gzip data is cut off"
}

@test "a record that cannot be right is named" {
    changed_copy "$WHOLE" bad.clog2 $((SEND + 23)) '\x63'
    expect_damage bad.clog2 "byte $SEND: unknown record type 99; $USED"
    changed_copy "$WHOLE" bad.clog2 $((SEND + 23)) '\x00'
    expect_damage bad.clog2 "byte $SEND: an end-of-log record comes too early; $USED"
    changed_copy "$WHOLE" bad.clog2 $SEND '\x7f\xf8'
    expect_damage bad.clog2 "byte $SEND: the time is out of range; $USED"
    changed_copy "$WHOLE" bad.clog2 $((SEND + 15)) '\x09'
    expect_damage bad.clog2 "byte $SEND: there is no rank 9, thread 0 in communicator 0; $USED"
    changed_copy "$WHOLE" bad.clog2 $((SEND + 27)) '\x00'
    expect_damage bad.clog2 "byte $SEND: unknown kind of message -256; $USED"
}

@test "a hole is not taken for the end of the log" {
    cat "$BLOCKS" > hole.clog2
    dd if=/dev/zero of=hole.clog2 bs=1024 seek=65 count=64 conv=notrunc status=none
    expect_damage hole.clog2 "byte 66560: zeros in place of a record; $USED" "$BLOCKS"
}

@test "a killed run gives what its ranks wrote" {
    copy_of "$MPE/killed" run
    run -1 trinfo run
    assert_line --partial "clog2_taskID=0000_P3SnOB: byte 7168: the log has no end, as when a rank is killed"
    assert_equal "$(totals_of run)" "2 75 0 67 67 268"
    truncate -s 0 run/*0001*
    run -1 trinfo run
    assert_line --partial "0001_CX0BLK: is empty, as when a rank is killed before its buffer is full"
    truncate -s 0 run/*
    run -2 trinfo run
}

@test "a bad preamble gives no result" {
    head -c 500 "$WHOLE" > bad.clog2
    run -2 trinfo bad.clog2
    assert_output "trinfo: error: bad.clog2: the file is cut off in its preamble"
    changed_copy "$WHOLE" bad.clog2 8 10
    run -2 trinfo bad.clog2
    assert_output --partial "has version CLOG-02.10"
    changed_copy "$WHOLE" bad.clog2 "$(grep -abo -m1 65536 "$WHOLE" | cut -d: -f1)" 00000
    run -2 trinfo bad.clog2
    assert_output --partial "gives no block size"
}

@test "files that are not parts of one run are refused" {
    run -2 trinfo "$MPE/ring.clog2" "$MPE/stencil.clog2"
    assert_output --partial "a merged CLOG2 file holds a whole run"
    run -2 trinfo "$MPE/subcomm-unmerged" "$MPE/stencil-rank2-unmerged.clog2"
    assert_output --partial "rank 2, thread 0 is also in"
    run -2 trinfo "$MPE/killed" "$MPE/stencil-rank2-unmerged.clog2"
    assert_output --partial "are from different runs, of 2 and 4 ranks"
}
