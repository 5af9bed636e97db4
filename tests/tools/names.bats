#!/usr/bin/env bats
# No name inside a file makes a tool open anything outside the trace's folder.
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir outside
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 # which cannot work under ptrace
    strace -o /dev/null true || skip "needs strace and ptrace"
}

# stays_inside STATUS TRACE: it is read with that status, and no call names the folder "outside".
stays_inside() {
    run "-$1" strace -f -s 4096 -e trace=%file -o calls trdump "$2"
    grep -q "open.*\"$2" calls
    assert_equal "$(grep outside calls)" ""
}

@test "STF: a part whose name holds a slash is refused" {
    mkdir -p run/a.stf.d
    trgen --stf run/a.stf
    # With the folder a.stf.d, the suffix below would lead to the declarations in "outside".
    mv run/a.stf.dcl outside/dcl
    LC_ALL=C sed -i 's|\x00\x03dcl|\x00\x13d/../../outside/dcl|' run/a.stf
    assert [ -f run/a.stf.d/../../outside/dcl ]
    stays_inside 2 run
    assert_output --partial 'a part "d/../../outside/dcl", which is not the end of a file name'
}

@test "TAU: the .edf is chosen by number, and its text names no file" {
    trgen --ranks 1 --tau run
    echo "9999 $PWD/outside 0 \"Executable | ../outside/a.out\" TriggerValue" >> run/events.0.edf
    sed -i "s|\"main *\"|\"main [{$PWD/outside/main.c} {1,1}-{9,1}]\"|" run/events.0.edf
    grep -q outside/main.c run/events.0.edf
    stays_inside 0 run
}

@test "OTF2: files are named after the anchor and by number, whatever the definitions say" {
    trgen --ranks 1 --functions 1 --otf2 run
    # Strings of the same length keep the files valid.
    LC_ALL=C sed -i 's|MPI_COMM_WORLD|../outside/0.e|; s|MPI_Finalize|../outside/0|' run/traces.def
    stays_inside 0 run
    assert_output --partial "../outside/0"
}

@test ".atp: the paths in its header are only metadata" {
    mkdir run
    sed "s|^Application=.*|Application=$PWD/outside/a.out\nWorkingDirectory=../outside|" \
        "$DATA/gpu/session.atp" > run/session.atp
    stays_inside 0 run
    run -0 trinfo --metadata --csv run
    assert_line 0,WorkingDirectory,../outside
}
