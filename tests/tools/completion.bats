#!/usr/bin/env bats
load common

# completed LINE: what an interactive bash makes of LINE and a tab.
completed() {
    python3 - "$BUILD/completion/tracefmt" "$1" << 'END'
import os, pty, sys
pid, terminal = pty.fork()
if not pid:
    os.execvpe("bash", ["bash", "--norc", "-i"], {"PATH": os.environ["PATH"], "INPUTRC": "/dev/null", "HISTFILE": ""})
def read_until(marker, seen=b""):
    while marker not in seen:
        seen += os.read(terminal, 4096)
os.write(terminal, f"source '{sys.argv[1]}'; PS1=rea''dy\n".encode())
read_until(b"ready")
os.write(terminal, f"{sys.argv[2]}\t\x01echo \x05 > line; echo do''ne; exit\n".encode())
read_until(b"done")
os.waitpid(pid, 0)
print(open("line").read(), end="")
END
}

@test "a tab completes options and files" {
    touch some.clog2
    assert_equal "$(completed 'trreport --messagep')" "trreport --messageprofile"
    assert_equal "$(completed 'trdiff a b --fail')" "trdiff a b --fail-above"
    assert_equal "$(completed 'trcheck --strict so')" "trcheck --strict some.clog2"
    assert_equal "$(completed 'trdump --output=so')" "trdump --output=some.clog2"
}

@test "a value that is no file is not completed as one" {
    touch some.clog2
    assert_equal "$(completed 'trfilter --function so')" "trfilter --function so"
    assert_equal "$(completed 'trfilter --function=so')" "trfilter --function=so"
}

@test "every tool offers exactly the options of its help" {
    # shellcheck disable=SC1091
    source "$BUILD/completion/tracefmt"
    for tool in "$BUILD"/bin/*; do
        complete -p "${tool##*/}"
        _tracefmt "$tool" - "$tool"
        same_text <(printf '%s\n' "${COMPREPLY[@]}" | sort) \
            <("$tool" --help | grep -oE '^ {2,6}(-., )?--[a-z-]+' | grep -oE -- '--[a-z-]+' | sort)
    done
}
