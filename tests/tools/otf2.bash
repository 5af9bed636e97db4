# shellcheck shell=bash
# Loaded by the tests of OTF2.
export OTF2=$DATA/otf2

# has_expected_tables FOLDER: its messages, calls and times are those that otf2-print showed.
has_expected_tables() {
    trreport -q --csv --messageprofile "$1" -o messages
    diff <(cut -d, -f1-4 messages) <(tr -d '\r' < "$1/expected-messages.csv") || fail "$1"
    trreport -q --csv --functionprofile "$1" -o functions
    python3 "$BATS_TEST_DIRNAME/otf2_regions.py" "$1" < functions || fail "$1"
}

# records_of FOLDER NAME...: how many such records otf2-print showed.
records_of() {
    local IFS='|'
    awk -v names="^(${*:2}):" '$1 == "record" && $2 ~ names { n += $3 } END { print n + 0 }' "$1/expected.txt"
}

# has_expected_counts FOLDER: likewise for the records that the tables do not show.
has_expected_counts() {
    trdump -q "$1" -o events
    local kind records
    while read -r kind records; do
        # shellcheck disable=SC2086
        assert_equal "$1 $kind $(awk -v kind="$kind" '$4 == kind' events | wc -l)" "$1 $kind $(records_of "$1" $records)"
    done << END
receive MPI_RECV MPI_IRECV
receive_posted MPI_IRECV_REQUEST
send_completed MPI_ISEND_COMPLETE
cancelled MPI_REQUEST_CANCELLED
collective_end MPI_COLLECTIVE_END
END
}

# dump_of CASE: the events of an archive by otf2case, with times in microseconds.
dump_of() {
    otf2case "$1" "$1"
    trdump -q "$1" | awk '{ $1 = $1 * 1e6; print }'
}
