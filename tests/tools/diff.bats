#!/usr/bin/env bats
load common

# write_run FILE RANKS NAME=MILLISECONDS...: each rank calls these functions in turn. A time is
# arithmetic in the number of ranks, n.
write_run() {
    python3 - "$@" << 'END'
import json, sys
path, n, events = sys.argv[1], int(sys.argv[2]), []
for rank in range(n):
    time = 0
    for name, formula in (call.rsplit("=", 1) for call in sys.argv[3:]):
        events.append(dict(ph="X", pid=rank, tid=0, name=name, ts=time, dur=1000 * eval(formula)))
        time += events[-1]["dur"]
json.dump(events, open(path, "w"))
END
}

@test "functions are listed by the size of their change, and those that did not change are not" {
    write_run a.json 2 setup=10 solve=100 io=50 gone=5
    write_run b.json 2 setup=10 solve=130 io=10 new=1
    run -0 jq -c '.functions[] | [.function, .change_s, .growth]' <(trdiff --json a.json b.json)
    assert_output '["io",-0.04,-0.8]
["solve",0.03,0.3]
["gone",-0.005,-1]
["new",0.001,null]'
}

@test "a run equals itself in another format" {
    tr2otf2 -q "$DATA/tau/stencil" -o copy.otf2
    trdiff --json --fail-above 0% --noise-floor 0 "$DATA/tau/stencil" copy.otf2 > changes
    assert_equal "$(jq -c '[.functions, .traffic, .waiting, ([.times[].change_s] | unique)]' changes)" "[[],[],[],[0]]"
}

@test "traffic, waiting and efficiency are compared across tracers" {
    run -0 jq -c '.traffic, .volume[1].after' <(trdiff --json "$DATA/otf2/ring" "$DATA/mpe/ring.clog2")
    assert_output $'[]\n50000'
    run -0 jq -c '.traffic[0] | [.sender, .receiver, .change]' <(trdiff --json "$SAMPLES/ring" "$DATA/otf2/imbalance-static")
    assert_output "[3,0,-20000]"
    trdiff --json "$DATA/otf2/ring" "$DATA/otf2/imbalance-static" > changes
    assert_equal "$(jq -c '[.waiting[:2][] | [.pattern, .change_s > 0]]' changes)" '[["wait_nxn",true],["late_sender",false]]'
    run -0 trdiff "$DATA"/otf2/imbalance-{static,moving}
    assert_line --regexp '^load_balance +43\.8% +99\.[0-9]% +55\.[0-9]%$'
}

@test "--fail-above needs both the share and the noise floor" {
    write_run a.json 2 solve=100 tiny=0.1
    write_run b.json 2 solve=115 tiny=0.3
    run -1 trdiff --fail-above 10% a.json b.json
    assert_line --regexp '^runtime_s .* 15\.2% +10\.0% +exceeded$'
    assert_line --partial "The noise floor is 1.000 ms"
    run -0 trdiff --fail-above 16% a.json b.json
    run -0 trdiff --fail-above 10% b.json a.json
    run -0 trdiff --fail-above 10% --noise-floor 20ms a.json b.json
    assert_line --regexp '^runtime_s .* noise$'
    run -0 trdiff --fail-above tiny=10% a.json b.json
    run -1 trdiff --fail-above tiny=10% --noise-floor 10us a.json b.json
    run -0 trdiff --fail-above solve=15% a.json b.json
}

@test "a limit can name a new function, an efficiency or the traffic" {
    write_run a.json 1 solve=100
    write_run b.json 1 solve=90 'operator==10'
    run -1 trdiff --fail-above 'operator==50%' a.json b.json
    run -1 trdiff --fail-above load_balance=20% "$DATA"/otf2/imbalance-{moving,static}
    run -0 trdiff --fail-above load_balance=20% "$DATA"/otf2/imbalance-{static,moving}
    run -1 trdiff --fail-above bytes=5% "$DATA"/otf2/{ring,stencil}
}

@test "a limit that cannot be checked never passes" {
    run -2 trdiff --fail-above slove=10% "$SAMPLES"/{ring,ring}
    assert_output --regexp 'neither run has a figure or function "slove"; there are: runtime_s, .*MPI_Recv'
    for limit in 10 -5% ten% nan% %; do
        run -2 trdiff --fail-above "$limit" "$SAMPLES"/{ring,ring}
        assert_output --partial "is not a limit such as 10%"
    done
    run -2 trdiff --fail-above 10% "$DATA"/gpu/{cuda_profile_0.log,cuda_profile_0.log}
    assert_output --partial "the trace does not tell runtime_s"
    run -1 trdiff --fail-above 1000% "$SAMPLES/ring" "$DATA/tau/hang-partial"
    assert_output --partial "damaged: $DATA/tau/hang-partial"
}

@test "the fit finds each function's law, and names what stops scaling" {
    for ranks in 16 2 4 8; do
        write_run $ranks.json $ranks solve=1600/n read=20 gather=5*n 'halo=64/n**0.5'
    done
    trdiff --json {16,2,4,8}.json > scaling
    run -0 jq -c '.functionscaling[] | [.function, (.exponent * 1000 | round + 0), .trend]' scaling
    assert_output '["gather",1000,"grows"]
["read",0,"constant"]
["halo",-500,"scales partly"]
["solve",-1000,"scales"]'
    # 875.255 ms on two ranks, and 216 ms on sixteen.
    assert_equal "$(jq -c '.scaling[-1] | [.ranks, (.speedup * 1000 | round)]' scaling)" "[16,4052]"
    run -0 trdiff {16,2,4,8}.json
    assert_line --partial "gather holds back scaling most: at 16 ranks it takes 78.75 ms more"
}

@test "Amdahl's limit is the serial part, and weak scaling wants constant times" {
    for ranks in 1 2 4; do
        write_run strong$ranks.json $ranks solve=400/n read=50
        write_run weak$ranks.json $ranks solve=400
    done
    run -0 trdiff strong?.json
    assert_line "By Amdahl's law, no number of ranks gets the run time below 50.00 ms."
    run -0 trdiff --weak weak?.json
    assert_line "No function holds back scaling up to 4 ranks."
}

@test "runs may be piped and selected, and are never overwritten" {
    trmerge "$SAMPLES/ring" -o ring.trs
    run -0 trdiff --json --ranks 0,1 --size 1000 - <(trmerge "$SAMPLES/ring") < ring.trs
    assert_equal "$(jq -c '[.volume[].after]' <<< "$(grep -v ^trdiff: <<< "$output")")" "[5,5000]"
    run -2 trdiff "$SAMPLES/ring" ring.trs -o ring.trs
    assert_output --partial "is part of the input"
}

@test "too few runs, or the files of one run, get advice" {
    run -2 trdiff "$SAMPLES/ring"
    assert_output --partial "needs two runs or more"
    run -2 trdiff "$SAMPLES"/ring/tautrace.?.0.0.trc
    assert_output --partial "name each by one file or folder"
}

@test "limits and efficiencies show each figure in its own unit" {
    run -0 trdiff --fail-above MPI_Send=1% --fail-above messages=1% --fail-above parallel=1% "$SAMPLES/ring" "$SAMPLES/ring"
    assert_line --regexp '^MPI_Send +263.8 us +263.8 us .* ok$'
    assert_line --regexp '^messages +20 +20 .* ok$'
    assert_line --regexp '^parallel +23.8% +23.8% .* ok$'
    run -0 trreport --efficiency --sort value "$SAMPLES/a.stf"
    assert_line --regexp '^runtime_s +[0-9.]+ m?s$'
    assert_line --regexp '^load_balance +[0-9.]+%$'
}

@test "a run that died early does not pass for a faster one, but a selected part does" {
    calls='{"ph": "X", "pid": 0, "tid": 0, "name": "MPI_Init", "ts": 0, "dur": 9}'
    echo "[$calls]" > died.json
    echo "[$calls, ${calls/Init\", \"ts\": 0/Finalize\", \"ts\": 9000}]" > whole.json
    run -0 trdiff --fail-above 10% whole.json whole.json
    run -1 trdiff --fail-above 10% whole.json died.json
    assert_output --partial "died.json: ends before its job did: 1 of 1 ranks never reached MPI_Finalize"
    run -0 trdiff --time :1ms whole.json whole.json
}
