#!/usr/bin/env bats
load common

# findings_of TRACE...: the kinds of finding, on one line.
findings_of() {
    trcheck --json "$@" | jq -r '[.findings[].finding] | unique | join(" ")'
}

# details_of KIND TRACE...
details_of() {
    trcheck --json "${@:2}" | jq -r --arg kind "$1" '.findings[] | select(.finding == $kind).detail'
}

# write_ranks STEPS...: a TAU trace in run/ whose files are closed, with one argument a rank. A step
# is +FUNCTION, -FUNCTION, >PEER:TAG for a send or <PEER:TAG for a receive, and takes 1 us.
write_ranks() {
    mkdir run
    python3 - "$@" << 'END'
import struct, sys
for rank, steps in enumerate(sys.argv[1:]):
    ids, records = {}, [(60000, 3)]
    for step in steps.split():
        if step[0] in "+-":
            records.append((ids.setdefault(step[1:], len(ids) + 1), int(step[0] + "1")))
        else:
            peer, tag = map(int, step[1:].split(":"))
            records.append((60007 if step[0] == ">" else 60008, peer << 24 | tag << 16 | 4))
    with open(f"run/tautrace.{rank}.0.0.trc", "wb") as trc:
        for time, (event, value) in enumerate(records + [(60003, 0), (60005, 0)]):
            trc.write(struct.pack("<iHHqQ", event, rank, 0, value, 10**15 + time))
    lines = [f'{event} TAU_USER 0 "{name} " EntryExit' for name, event in ids.items()]
    lines += ['60000 TRACER 0 "EV_INIT" none', '60003 TRACER 0 "FLUSH_CLOSE" none',
              '60005 TRACER 0 "WALL_CLOCK" none', '60007 TAU_MESSAGE -7 "MESSAGE_SEND" par',
              '60008 TAU_MESSAGE -8 "MESSAGE_RECV" par']
    with open(f"run/events.{rank}.edf", "w") as edf:
        print(len(lines), "dynamic_trace_events", file=edf)
        print(*lines, sep="\n", file=edf)
END
}

@test "a sound trace is called sound, from files and from a pipe" {
    run -0 trcheck --strict "$SAMPLES/ring"
    assert_output "The trace is sound."
    run -0 bash -c "trmerge '$SAMPLES/ring' | trcheck --csv"
    assert_output "severity,finding,rank,thread,time_s,count,detail,advice"
}

@test "every recorded trace of a run that finished has status 0" {
    for trace in "$DATA"/tau/*/ "$DATA"/otf2/*/ "$DATA"/mpe/*.clog2 "$DATA"/mpe/*-unmerged/ "$SAMPLES"/*/; do
        case $trace in
        */hang-partial/ | */opencl-multimerged/ | *-unmerged.clog2) run -1 trcheck "$trace" ;;
        *) run -0 trcheck "$trace" ;;
        esac
    done
}

@test "so have other people's, in every format" {
    need_shared stf/public
    for trace in "$SHARED"/{tau/public/{two,wave}*,stf/public/halo*,otf2/public/*/} \
        "$SHARED"/{mpe/public/*.{clog2,clog,alog},gpu/public/{kineto,nvprof,rocprof}*}; do
        run -0 trcheck "$trace"
    done
}

@test "a tracer's habits are notes, which only --strict refuses" {
    while read -r trace findings; do
        assert_equal "$(findings_of "$DATA/$trace")" "$findings"
        run -1 trcheck --strict "$DATA/$trace"
        assert_line --partial "To do: "
    done << END
tau/stencil-flush flush
tau/stencil-throttled throttled
tau/limits unmatched_send
tau/opencl device_clock
otf2/ring-eztrace backward_message crossed_calls early_collective
END
}

@test "backward messages are counted and placed, and --sync ends them" {
    write_ranks "+a +b +c -c -b >1:7 >1:7 -a" "<0:7 <0:7"
    run -0 trcheck --csv run
    assert_line --partial 'note,backward_message,1,0,0.000000000,2,"2 receives, the first from rank 0 with tag 7; up to 5.000 us early"'
    run -0 bash -c "trmerge -q --sync run | trcheck --strict"
}

@test "unbalanced calls and lone ends name their place" {
    write_ranks "-never +a +b -a -b +open" "<0:3"
    run -0 trcheck run
    assert_line "  rank 0, thread 0, at 0 ns: 1 exit from never"
    assert_line "  rank 0, thread 0, at 3.000 us: 1 exit from a"
    assert_line "  rank 0, thread 0, at 5.000 us: 1 call of open"
    assert_line "  rank 1, thread 0, at 0 ns: 1 receive from rank 0 with tag 3"
}

@test "a cut file is a fault, also after a pipe, and is reported once" {
    copy_of "$SAMPLES/ring" run
    truncate -s 1000 run/tautrace.2.0.0.trc
    run -1 --separate-stderr trcheck run
    assert_line --partial "run/tautrace.2.0.0.trc: is cut off"
    # shellcheck disable=SC2154
    assert_equal "$stderr" ""
    run -1 bash -c "trmerge run 2> /dev/null | trcheck"
    assert_line --partial "run/tautrace.2.0.0.trc: is cut off"
}

@test "ranks that messages or collectives involve must be there" {
    run -1 trcheck "$SAMPLES"/ring/tautrace.[01].*
    assert_line --partial "the inputs lack ranks 2-3, which"
    run -1 trcheck "$DATA"/tau/imbalance-static/tautrace.[023].*
    assert_line --partial "the inputs lack rank 1, which"
}

@test "a killed job's trace says that it ends early" {
    run -1 trcheck "$DATA/tau/hang-partial"
    assert_line "fault: the trace ends before the job did"
    assert_line --partial "4 of 4 ranks had not finished; what the tracer had not written is lost"
    assert_line --partial "ranks 0-3: in taupreload_main, called from .TAU application, after MPI_Sendrecv"
}

@test "whole files are of a killed job if MPI_Init has no MPI_Finalize" {
    for ending in "" "-solve -main"; do
        rm -rf run
        steps="+main +MPI_Init -MPI_Init +solve"
        write_ranks "$steps $ending" "$steps -solve +MPI_Finalize -MPI_Finalize -main"
        run -1 trcheck run
        assert_line --partial "1 of 2 ranks had not finished"
        assert_line --regexp "^  rank 0: (in solve, called from main|outside any call), after MPI_Init"
    done
}

@test "a part that ends before MPI_Finalize is sound, in every format" {
    trfilter -q --time :1 "$SAMPLES/ring" -o part.trs
    trmerge -q part.trs -o part.trc
    tr2otf2 -q part.trs -o part.otf2
    tr2perfetto -q part.trs -o part.json
    for part in part.{trs,trc,otf2,json}; do
        run -0 trcheck "$part"
    done
}

@test "so is a run that switched recording off" {
    need_shared otf2/public/stencil4d-32
    tr2otf2 -q "$SHARED/otf2/public/stencil4d-32" -o copy.otf2
    run -0 trcheck copy.otf2
}

@test "ranks in the same call share a line, with whom they wait for" {
    write_ranks "+main +MPI_Barrier" "+main +MPI_Recv" "+main +MPI_Recv" "+main +MPI_Barrier" \
        "+main +MPI_Finalize -MPI_Finalize -main"
    run -1 trcheck run
    assert_line "  ranks 0, 3: in MPI_Barrier, called from main, since 1.000 us"
    assert_line "  ranks 1-2: in MPI_Recv, called from main, since 1.000 us"
    assert_line --partial "  rank 4: past MPI_Finalize"
    assert_line "  ranks 0, 3 in MPI_Barrier: for ranks 1-2, 4, not there yet"
    assert_line --partial "  ranks 1-2 in MPI_Recv: no recorded message is under way"
}

@test "sends that wait for each other are a deadlock, and one that waits for them is not in it" {
    write_ranks "+MPI_Ssend >1:5" "+MPI_Ssend >2:5" "+MPI_Ssend >1:6" "+MPI_Recv" "+MPI_Send >3:9 -MPI_Send"
    assert_equal "$(details_of deadlock run)" "ranks 1-2: each is in a send that another is to receive"
    run details_of waiting run
    assert_line "rank 0 in MPI_Ssend: for rank 1 to receive its message with tag 5"
    assert_line --partial "rank 3 in MPI_Recv: a message from rank 4 with tag 9 is under way"
}

@test "what is no trace gives status 2" {
    echo hello > text
    run -2 trcheck text
    assert_output --partial "text: not a trace"
}
