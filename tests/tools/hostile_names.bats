#!/usr/bin/env bats
# Text from a trace stays text in every output.
load common

# As every output must spell it.
NAME='</script><b>=1+1 "a" '\''b'\'' &amp;,%s%n\ \x1b[2J\x07\x08\xff\xc3\xc2\x9b'

# The ring, with that name for a function, a counter and the host, and a formula for MPI_Comm_size.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    copy_of "$SAMPLES/ring" run
    python3 - run/*.edf << 'END'
import sys
name = b'</script><b>=1+1 "a" \'b\' &amp;,%s%n\\ \x1b[2J\x07\x08\xff\xc3\xc2\x9b'
for path in sys.argv[1:]:
    text = open(path, "rb").read().replace(b"MPI_Comm_size()", b"=1+1")
    for old in b"taupreload_main", b"Message size sent to all nodes":
        text = text.replace(old, name)
    open(path, "wb").write(text.replace(b"Hostname | vm", b"Hostname | " + name))
END
}

# is_plain: standard input is UTF-8 without control characters, and holds the name.
is_plain() {
    python3 -c '
import csv, json, sys, unicodedata
style, name = sys.argv[1:]
text = sys.stdin.buffer.read().decode()
assert all(c == "\n" or unicodedata.category(c) != "Cc" for c in text)
cells = [text]
if style == "csv":
    cells = [cell for row in csv.reader(text.splitlines(), strict=True) for cell in row]
    assert not any(cell.startswith("=") for cell in cells)
elif style == "json":
    cells = []
    json.loads(text, object_hook=lambda members: cells.extend(v for v in members.values() if type(v) is str))
assert any(name in cell for cell in cells), text[:2000]' "$1" "$NAME"
}

@test "text, CSV and JSON of every tool" {
    head -c 1500 run/tautrace.2.0.0.trc > cut.trc
    for style in text csv json; do
        option=--$style
        [[ $style != text ]] || option=-q
        for report in --diagnosis --functionprofile --callpaths --criticalpath --rootcause; do
            trreport -q $option $report run | is_plain $style
        done
        trreport $option --loadbalance --by node run | is_plain $style
        trinfo -q $option --locations run | is_plain $style
        trdiff -q $option "$SAMPLES/ring" run | is_plain $style
        trcheck $option cut.trc -e run/events.2.edf | is_plain $style
        [[ $style == json ]] || trdump $option run | is_plain $style
    done
    assert_equal "$(trreport --csv --functionprofile run | grep -c "^'=1+1,")" 1
}

@test "messages" {
    trfilter --function script run -o out 2>&1 | is_plain text
    trfilter --function $'\e[2J\xff' run -o out 2>&1 | is_plain text
}

@test "Perfetto's protobuf and JSON" {
    tr2perfetto --criticalpath run -o out.json
    is_plain json < out.json
    tr2perfetto run -o out.pftrace
    run -0 python3 "$ROOT/tests/tools/perfetto_check.py" run out.pftrace
    assert_output "calls 92, messages 20, copies 0"
}

@test "streams, TAU and OTF2 read back with the same names" {
    trmerge run -o out.trs
    trmerge -q run -o tau.trc
    tr2otf2 -q run -o out.otf2
    for trace in out.trs tau.trc out.otf2; do
        trreport --json --functionprofile $trace | jq -e --arg name "$NAME" 'any(.functionprofile[]; .function == $name)'
    done
    need_program otf2-print
    otf2-print -G out.otf2 | is_plain text
}

@test "SLOG-2" {
    tr2slog2 -q run -o out.slog2
    run -1 grep -aF $'\e[2J' out.slog2
    grep -aqF '</script><b>=1+1' out.slog2
}

@test "HTML, in a browser" {
    need_program chromium
    mv run $'<b onclick="x">\e\xff'
    trreport ./\<b* -o hostile.html
    trreport "$SAMPLES/ring" -o plain.html
    python3 "$ROOT/tests/tools/browser.py" hostile.html plain.html
    jq -e --arg name "$NAME" '.cells | index($name)' hostile.html.json
    jq -r .text hostile.html.json | grep -F 'Report on ./<b onclick="x">\x1b\xff'
    same_text <(jq -c '.elements, .errors' plain.html.json) <(jq -c '.elements, .errors' hostile.html.json)
}
