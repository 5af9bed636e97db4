#!/usr/bin/env bats
# The readers of GPU logs and the device reports, on synthetic files and on recorded TAU traces.
load common

GPU=$DATA/gpu

# rows_of REPORT TRACE...: its CSV without the header.
rows_of() {
    trreport -q --csv "--$1" "${@:2}" | tail -n +2
}

# work_of TRACE...: "rank,device,kind,name,count,bytes", sorted, on one line.
work_of() {
    rows_of deviceprofile "$@" | cut -d, -f1-5,7 | LC_ALL=C sort | paste -sd' '
}

# pipeline_on RANK,DEVICE BYTES_IN: what the recorded OpenCL program does on one queue.
pipeline_on() {
    echo "$1,copy_in,WriteBuffer,1,$2 $1,copy_out,ReadBuffer,1,$(($2 / 2))" \
        "$1,kernel,scale,4, $1,kernel,smooth,4,"
}

@test "TAU's OpenCL traces give the program's kernels and bytes, once" {
    assert_equal "$(work_of "$SAMPLES/opencl")" "$(pipeline_on 0,1 1048576)"
    need_shared tau/recorded
    cd "$SHARED/tau/recorded"
    for trace in opencl-2.32 opencl-2.35.2 opencl-merged; do
        assert_equal "$(work_of $trace)" "$(pipeline_on 0,1 1048576)"
    done
    assert_equal "$(work_of opencl-2queues)" "$(pipeline_on 0,1 1048576) $(pipeline_on 0,2 524288)"
    assert_equal "$(work_of opencl-mpi)" "$(pipeline_on 0,4 1048576) $(pipeline_on 1,4 1048576)"
    for report in deviceprofile deviceusage devicewaits devicegaps; do
        assert_equal "$(rows_of $report --jobs 4 opencl-mpi)" "$(trmerge opencl-mpi | rows_of $report)"
    done
}

@test "PyTorch: work, use, waits and gaps" {
    run rows_of deviceprofile "$GPU/pytorch.json"
    assert_output "3,1,kernel,gemm,1,0.000040000,,,GPU 0 stream 7
3,2,copy_in,Memcpy HtoD (Pinned -> Device),1,0.000030000,3000,100000000,GPU 0 stream 13
3,1,kernel,relu,1,0.000010001,,,GPU 0 stream 7"
    run rows_of deviceusage "$GPU/pytorch.json"
    assert_line --regexp '^3,,0.000200001,0.000070001,0.350[0-9]*,0.000050001,0.000030000,0.000010000,all queues$'
    assert_equal "$(rows_of devicewaits "$GPU/pytorch.json")" 3,cudaStreamSynchronize,1,0.000050000
    assert_equal "$(rows_of devicegaps "$GPU/pytorch.json")" 3,0.000070000,0.000130000,load_batch,0.000100000,"all queues"
    assert_equal "$(trdump "$GPU/pytorch.json" | grep -cw launch)" 3
}

@test "each device of a rank has its own use, overlap and gaps" {
    printf '%s\n' Start,Duration,Device,Stream,Name us,us,,, '0,10,A (0),1,k' '90,10,A (0),2,k' \
        '5,10,A (0),2,[CUDA memcpy HtoD]' '0,100,B (1),3,[CUDA memcpy HtoD]' > two.csv
    assert_equal "$(rows_of deviceusage two.csv | grep 'all queues' | cut -d, -f4,8,9 | sort)" \
        "0.000025000,0.000005000,all queues of A (0)
0.000100000,0.000000000,all queues of B (1)"
    assert_equal "$(rows_of devicegaps two.csv)" "0,0.000015000,0.000075000,,,all queues of A (0)"
    run -0 trreport two.csv
    assert_line --partial "Devices work for 62.50 us each"
    need_shared otf2/public/hip-metrics
    assert_equal "$(rows_of deviceusage "$SHARED/otf2/public/hip-metrics" | grep -o 'all.*' | sort | xargs)" \
        "all queues of HIP[0] all queues of HIP[1]"
}

@test "copies that no device's timeline has are mentioned" {
    run -0 trreport --deviceprofile "$SAMPLES/opencl/tautrace.0.0.0.trc"
    assert_output --partial "no device's timeline has 2 of the copies"
    run -0 trreport --deviceprofile --threads 0 "$SAMPLES/opencl"
    refute_output --partial "no device's timeline"
}

@test "a copy keeps its size when a selection drops the host's end" {
    assert_equal "$(work_of --threads 1 "$SAMPLES/opencl")" "$(pipeline_on 0,1 1048576)"
    assert_equal "$(trfilter -q --threads 1 "$SAMPLES/opencl" | work_of)" "$(pipeline_on 0,1 1048576)"
    assert_equal "$(work_of --time 0.082: "$DATA/tau/opencl")" "$(pipeline_on 0,1 1048576)"
}

@test "a gap that the host spent mostly in no call says so" {
    grep -v 'load_batch\|"user_annotation"' "$GPU/pytorch.json" > bare.json
    assert_equal "$(rows_of devicegaps bare.json)" "3,0.000070000,0.000130000,(outside any call),0.000120000,all queues"
}

@test "people get all four tables from one option, and CSV gets one" {
    run -0 trreport --deviceprofile "$GPU/pytorch.json"
    assert_output --regexp 'gemm.*all queues.*cudaStreamSynchronize.*load_batch'
    run -0 trreport --deviceprofile --csv "$GPU/pytorch.json"
    assert_equal "${#lines[@]}" 4
    run -0 trreport --deviceprofile "$SAMPLES/ring"
    assert_line "The trace holds no work of a device."
}

@test "one JSON file a rank merges, each on its own origin" {
    cp "$GPU/pytorch.json" a.json
    sed 's/"rank": 3/"rank": 1/; s/1700000000000000000/1700000001000000000/' a.json | gzip > b.json.gz
    assert_equal "$(rows_of devicegaps . | cut -d, -f1,2 | paste -sd' ')" "1,1.000070000 3,0.000070000"
    run -2 trinfo a.json a.json
    assert_output --partial "rank 3, thread 0 is also in a.json"
}

@test "rocprof's JSON has exact times, and one thread for HIP and HSA" {
    run rows_of deviceprofile "$GPU/rocprof.json"
    assert_line --partial kernel,saxpy.kd,1,0.000005250
    assert_line --partial copy_in,CopyHostToDevice,1,0.000002500
    assert_equal "$(rows_of devicewaits "$GPU/rocprof.json")" 0,hipMemcpy,1,0.000005000
}

@test "begins and ends pair in time order, and counters and marks are kept" {
    echo '[{"ph":"E","pid":"p","tid":1,"ts":9},{"ph":"B","name":"a","pid":"p","tid":1,"ts":1},
        {"ph":"X","name":"b","pid":"p","tid":1,"ts":1,"dur":3},{"ph":"i","name":"m","pid":"q","ts":2},
        {"args":{"used":1,"free":2.5},"name":"heap","pid":"p","ts":2,"ph":"C"},
        {"ph":"b","name":"later","pid":"p","ts":2,"id":1}]' > plain.json
    run -0 trreport --csv --functionprofile plain.json
    assert_line a,,1,0.000008000,0.000005000
    assert_line --partial "left out: 1 event of an asynchronous"
    run -0 trdump plain.json
    assert_line --regexp 'value=2\.5 heap free'
    assert_equal "$(fact_of ranks plain.json) $(fact_of marks plain.json)" "2 1"
}

@test "the JSON of tr2perfetto reads back" {
    for trace in "$SAMPLES/ring" "$SAMPLES/opencl" "$GPU/pytorch.json"; do
        tr2perfetto -q --json "$trace" -o back.json
        for report in functionprofile messageprofile deviceprofile deviceusage; do
            assert_equal "$(rows_of $report back.json)" "$(rows_of $report "$trace")"
        done
        for fact in ranks threads devices counter_readings; do
            assert_equal "$(fact_of $fact back.json)" "$(fact_of $fact "$trace")"
        done
    done
}

@test "the JSON of tau_trace2json gives the messages of its trace" {
    need_program tau_trace2json
    need_shared tau/recorded/ring-merged
    copy_of "$SHARED/tau/recorded/ring-merged" run
    (cd run && tau_trace2json tau.trc tau.edf -chrome -o ../ring.json)
    assert_equal "$(rows_of messageprofile ring.json)" "$(rows_of messageprofile run)"
}

@test "JSON that is cut or broken gives its whole part, and status 1" {
    head -c 400 "$GPU/pytorch.json" > cut.json
    run -1 trreport --csv --deviceprofile cut.json
    assert_output --regexp 'gemm.*cut.json: byte 400: the JSON is cut off'
    sed 's/"ts": 1200/"ts": "soon"/' "$GPU/pytorch.json" > word.json
    run -1 trinfo word.json
    assert_output --partial 'event 2 is left out: its "ts"'
    run -2 trinfo <<< '{"rocprofiler-sdk-tool": []}'
    assert_output --partial 'no list "traceEvents"'
}

@test "long strings and deep nesting are refused at their limits" {
    name_of() { printf '[{"ph":"i","ts":1,"name":"' && head -c "$1" /dev/zero | tr '\0' x && echo '"}]'; }
    name_of 4194304 > at.json
    run -0 trinfo at.json
    name_of 4194305 > past.json
    run -2 trinfo past.json
    assert_output --partial "longer than the limit of 4194304 bytes"
    run -2 trinfo < <(name_of 100000000000)
    assert_output --partial "longer than the limit of 4194304 bytes"
    run -2 trinfo < <(printf '[{"ph":' && yes '[')
    assert_output --partial "deeper than the limit of 256 levels"
}

@test "a log without timestamps gives profiles, and no timeline" {
    log=$GPU/cuda_profile_0.log
    run rows_of deviceprofile "$log"
    assert_output '0,0,kernel,"scale(float*, int)",2,0.003000250,,,Synthetic GPU (0)
0,0,copy_in,memcpyHtoD,1,0.000100500,,,Synthetic GPU (0)
0,0,copy_out,memcpyDtoH,1,0.000050000,,,Synthetic GPU (0)'
    run rows_of functionprofile "$log"
    assert_line '"scale(float*, int)",kernel,2,0.003000250,0.003000250'
    assert_equal "$(rows_of deviceusage "$log" | head -1)" "0,0,,0.003150750,,0.003000250,0.000150500,,Synthetic GPU (0)"
    assert_equal "$(fact_of span_s "$log")" null
    for tool in tr2slog2 tr2otf2 tr2perfetto trmerge trdump; do
        out=out.otf2
        [[ $tool != trmerge ]] || out=out.trs
        run -2 $tool "$log" -o $out
        assert_output --partial "has durations but no timestamps"
        assert [ ! -e $out ]
    done
}

@test "the command-line profiler's CSV has hexadecimal times and short rows" {
    assert_equal "$(work_of "$GPU/opencl_profile_0.log")" "0,0,copy_in,memcpyHtoDasync,1,4096 0,0,kernel,smooth,1,"
    assert_equal "$(rows_of devicegaps "$GPU/opencl_profile_0.log")" 0,0.000001024,0.000003072,,,"all queues"
}

@test "nvprof: units, two tables, and neighbours that seem to overlap" {
    run rows_of deviceprofile "$GPU/nvprof.csv"
    assert_line --partial '0,1,kernel,"add(float const *, float*)",2,0.000050500,,'
    assert_line --partial '0,1,copy_in,[CUDA memcpy HtoD],1,0.000010000,1028,'
    assert_line --partial '0,1,other,[CUDA memset],1,0.000002000,4096,'
    assert_equal "$(rows_of devicewaits "$GPU/nvprof.csv")" 0,cudaMemcpy,1,0.000020000
}

@test "nvprof: processes of two hosts are two ranks, even with one id" {
    cp "$GPU/nvprof.csv" other.csv
    assert_equal "$(fact_of ranks "$GPU/nvprof.csv" other.csv)" 2
}

@test "the device profile adds up by rank and by function" {
    assert_equal "$(work_of --by rank "$DATA/tau/opencl-2queues")" \
        "0,,copy_in,WriteBuffer,2,1572864 0,,copy_out,ReadBuffer,2,786432 0,,kernel,scale,8, 0,,kernel,smooth,8,"
    run rows_of deviceprofile --by function "$DATA/tau/opencl-mpi"
    assert_line ,,kernel,smooth,8,0.161845000,,,
    assert_line ,,copy_in,WriteBuffer,2,0.000813000,2097152,2579522755,
}

@test "nvprof: migrations of unified memory have their size, and page faults none" {
    printf '%s\n' 'Start,Duration,Size,Device,Stream,Unified Memory,Name' us,us,MB,,,KB, \
        '1,,,,,PC 0x5e24,[Unified Memory CPU page faults]' \
        '2,9,,A (0),,18,[Unified Memory GPU page faults]' \
        '3,4,,A (0),,64.000000,[Unified Memory Memcpy HtoD]' > unified.csv
    assert_equal "$(rows_of deviceprofile unified.csv | cut -d, -f3,7,9 | xargs)" \
        "other,,A (0) copies copy_in,65536,A (0) copies"
}

@test "the files of a rocprofv3 process are one rank" {
    run rows_of deviceprofile "$GPU/rocprofv3"
    assert_line --partial 'kernel,"sum(int*, int)",2,0.000007000'
    run rows_of deviceusage "$GPU/rocprofv3"
    assert_line 0,,0.000008500,0.000008500,1.000000000,0.000006000,0.000003000,0.000000500,"all queues"
    cp "$GPU/rocprofv3/70_kernel_trace.csv" 71_kernel_trace.csv
    assert_equal "$(fact_of ranks "$GPU"/rocprofv3/* 71_kernel_trace.csv)" 2
}

@test "logs read the same after a spreadsheet or Windows" {
    for log in nvprof.csv opencl_profile_0.log cuda_profile_0.log pytorch.json session.atp; do
        { printf '\xEF\xBB\xBF' && sed 's/$/\r\n\r/' "$GPU/$log"; } > windows
        assert_equal "$(rows_of deviceprofile windows)" "$(rows_of deviceprofile "$GPU/$log")"
        iconv -t UTF-16 "$GPU/$log" > wide
        run -2 trinfo wide
        assert_output --partial "the text is UTF-16"
    done
    for log in nvprof.csv opencl_profile_0.log; do
        { echo 'Run 1;;' && sed -E 's/,([^ ]|$)/;\1/g; s/,([^ ]|$)/;\1/g; s/([0-9])\.([0-9])/\1,\2/g
            s/"//g; s/$/;;\n;;;;/' "$GPU/$log"; } > german.csv
        assert_equal "$(rows_of deviceprofile german.csv)" "$(rows_of deviceprofile "$GPU/$log")"
    done
}

@test "ids that a data frame made real, and headers spelt as words, still tie launches" {
    sed -E '5,8s/$/.0/; 3s/Correlation_ID/Correlation Id/' "$GPU/nvprof.csv" > frame.csv
    same_text <(trdump frame.csv) <(trdump "$GPU/nvprof.csv")
    sed -E '2,4s/("(pid|tid|correlation)": [0-9]+)/\1.0/g' "$GPU/pytorch.json" > frame.json
    same_text <(trdump frame.json) <(trdump "$GPU/pytorch.json")
    run -1 trinfo < <(sed 's/"dur": 10.001/"dur": NaN/' "$GPU/pytorch.json")
    assert_output --regexp 'Near: .*"dur": NaN'
}

@test "numbers that a spreadsheet spoilt are refused, with the cause" {
    sed 's/8000000000003000/8E+15/' "$GPU/rocprofv3/70_kernel_trace.csv" > rounded.csv
    run -2 trinfo rounded.csv
    assert_output --partial 'line 2: Start_Timestamp "8E+15" has been rounded'
    sed 's/1016.000000/"1,016"/' "$GPU/nvprof.csv" > thousands.csv
    run -2 trinfo thousands.csv
    assert_output --partial "separators of thousands"
    sed 's/1\.024,3\.000/1,024,3,000/' "$GPU/opencl_profile_0.log" > commas.log
    run -2 trinfo commas.log
    assert_output --partial "line 6: 10 cells, where the header has 8"
    sed 4d "$GPU/nvprof.csv" > unitless.csv
    run -2 trinfo unitless.csv
    assert_output --partial "is not a unit"
}

@test "a log cut in a row gives the rows before, and status 1" {
    for cut in 3 30; do
        head -c -$cut "$GPU/rocprofv3/70_kernel_trace.csv" > cut.csv
        run -1 trreport --csv --deviceprofile cut.csv
        assert_output --regexp ',1,0.000006000.*line 3 seems cut off'
    done
}

@test "an .atp file gives queues, markers and metadata, but not the environment" {
    assert_equal "$(work_of "$GPU/session.atp")" \
        "0,1,copy_out,CL_COMMAND_READ_BUFFER,1,2048 0,1,kernel,smooth,1, 0,2,copy_in,CL_COMMAND_WRITE_BUFFER,1,4096 0,2,kernel,scale,1,"
    run rows_of functionprofile "$GPU/session.atp"
    assert_line "one step,marker,1,0.000017500,0.000003300"
    assert_line --partial ItsWholeColumnAMD,OpenCL,1,0.000000100
    run -0 trinfo --metadata --csv "$GPU/session.atp"
    assert_line 0,ApplicationArgs,n=4
    assert_output --partial "1 command for which the device gave no times"
    refute_output --partial private
    run -1 trinfo < <(head -15 "$GPU/session.atp")
    assert_output --partial "entries end before their count"
}

@test "an .atp file may hold native kernels and fills" {
    sed 's/NDRANGE_KERNEL \(.*Long_Name0x[0-9A-F]*\).*/NATIVE_KERNEL  \1/; s/READ_BUFFER/FILL_BUFFER/' \
        "$GPU/session.atp" > native.atp
    run -0 trreport --csv --deviceprofile native.atp
    assert_line --partial kernel,CL_COMMAND_NATIVE_KERNEL,1,0.000002000
    assert_line --partial other,CL_COMMAND_FILL_BUFFER,1,0.000000500,2048
}
