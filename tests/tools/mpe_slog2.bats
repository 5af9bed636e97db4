#!/usr/bin/env bats
# MPE's files as SLOG-2, judged by an independent parser.
load mpe

# drawables_of TRACE: see mpe_drawables.py.
drawables_of() {
    tr2slog2 -q "$1" -o drawn.slog2 &&
        python3 "$BATS_TEST_DIRNAME/mpe_drawables.py" "$SHARED/tools" drawn.slog2
}

# expect_drawn FILE...: every call, whole message and mark is in a file that the checker accepts.
expect_drawn() {
    local file states marks sends
    for file; do
        read -r _ states marks sends _ < <(totals_of "$file")
        [[ $file == *unmerged* ]] && sends=0
        tr2slog2 -q "$file" -o out.slog2
        assert_equal "$file: $(slog2_totals out.slog2)" "$file: states $states, arrows $sends, events $marks"
    done
}

@test "every recorded file passes the checker" {
    need_shared tools/slog2check.py
    expect_drawn "$MPE"/*.clog2 "$MPE"/*.alog
}

@test "every public file passes the checker" {
    need_shared tools/slog2check.py
    need_shared mpe/public
    expect_drawn "$PUBLIC"/*.{clog2,clog,alog}
}

# bytes_drawn TRACE: the sum of the arrows' sizes, which follow their tags.
bytes_drawn() {
    local sum=0 info
    while read -r info; do
        sum=$((sum + 16#${info:8}))
    done < <(drawables_of "$1" | awk '$1 == "message" { print $4 }')
    echo "$sum"
}

@test "messages that arrive before they are sent keep their size" {
    need_shared tools/slog2check.py
    assert_equal "$(drawables_of "$MPE/ring-skewed.clog2" | grep -c '^message [0-9]* -')" 3
    assert_equal "$(bytes_drawn "$MPE/ring-skewed.clog2")" 50000
    need_shared mpe/public
    assert_equal "$(bytes_drawn "$PUBLIC/threads-4.clog2")" 1440
}

@test "recursive states nest, and info values are kept" {
    need_shared tools/slog2check.py
    drawables_of "$MPE/userstates.clog2" > drawn
    assert_equal "$(awk '$1 == "MGLevel" && $2 == 0 { printf "%.0f\n", $3 / 1000 }' drawn | sort -n | paste -sd' ')" "24 44 64"
    grep -E '^KSPSolve 0 [0-9]+ 0005676d7265730003$' drawn
    grep -E '^MatMult 0 [0-9]+ 000000012a05f200$' drawn
}
