# shellcheck shell=bash
# What the tests of MPE's formats share.
load common
export MPE=$DATA/mpe PUBLIC=$SHARED/mpe/public

# totals_of TRACE...: "ranks states solo-events sends receives bytes".
totals_of() {
    trinfo -q --json "$@" 2> /dev/null |
        jq -r '.summary[0] | [.ranks, .calls, .marks, .sends, .receives, .bytes_sent] | join(" ")'
}

# expect_totals FOLDER: checks each line "file totals..." of standard input.
expect_totals() {
    local file totals
    while read -r file totals; do
        trinfo -q "$1/$file" > /dev/null
        assert_equal "$file $(totals_of "$1/$file")" "$file $totals"
    done
}

# changed_copy FILE COPY OFFSET BYTES: BYTES has printf's escapes.
changed_copy() {
    cat "$1" > "$2"
    printf %b "$4" | dd of="$2" bs=1 seek="$3" conv=notrunc status=none
}

# seconds_in FUNCTION TRACE: the time of each rank, to the millisecond.
seconds_in() {
    trdump -q "$2" | awk -v name="$1" '
        $5 == name && $4 == "enter" { sum[$2] -= $1 }
        $5 == name && $4 == "leave" { sum[$2] += $1 }
        END { printf "%.3f %.3f %.3f %.3f", sum[0], sum[1], sum[2], sum[3] }'
}
