#!/usr/bin/env bats
# Real profilers' files, against figures that jq and Miller work out from them.
load common

PUBLIC=$SHARED/gpu/public

setup() {
    need_shared gpu/public
    cd "$BATS_TEST_TMPDIR" || return
}

# totals_of REPORT COUNT TIME FILE: the sums of two columns, the second in nanoseconds.
totals_of() {
    trreport -q --json "--$1" "$PUBLIC/$4" 2> /dev/null |
        jq -r ".$1 | \"\(map(.$2) | add) \(map(.$3 * 1e9 | round) | add)\""
}

work_in() {
    totals_of deviceprofile count total_s "$1"
}

# slices_in FILE FILTER NANOSECONDS: their count and sum.
slices_in() {
    gzip -dc "$PUBLIC/$1" | jq -r "[.traceEvents[] | select(.ph == \"X\" and ($2)) | $3] | \"\(length) \(add)\""
}

# rows_in NANOSECONDS: the count and sum of the CSV on standard input.
rows_in() {
    grep . | mlr --icsv --allow-ragged-csv-input --onidx put -q "@n += 1; @t += int(round($1)); end { emit (@n, @t) }"
}

@test "PyTorch's files" {
    for file in kineto-cuda-streams.json.gz kineto-rocm.json.gz; do
        assert_equal "$(work_in $file)" "$(slices_in $file '.cat | test("kernel|gpu_mem")' '.dur * 1000 | round')"
        assert_equal "$(fact_of calls "$PUBLIC/$file")" "$(slices_in $file true 1 | cut -d' ' -f1)"
        assert_equal "$(trreport --json --functionprofile "$PUBLIC/$file" |
            jq '[.functionprofile[] | select(.group == "cuda_runtime") | .inclusive_s * 1e9 | round] | add')" \
            "$(slices_in $file '.cat == "cuda_runtime"' '.dur * 1000 | round' | cut -d' ' -f2)"
    done
}

@test "rocprof's JSON" {
    file=rocprof-hsa-trace.json.gz
    assert_equal "$(work_in $file)" "$(slices_in $file '.pid != "3"' '.args.DurationNs | tonumber')"
    assert_equal "$(totals_of functionprofile calls inclusive_s $file)" \
        "$(slices_in $file true '.args.DurationNs | tonumber')"
}

@test "TAU's JSON, whose end is broken" {
    run -1 trreport --csv --deviceprofile "$PUBLIC/tau-opencl.json"
    assert_line --partial 0,2,kernel,mat_mult,1,0.000347000
    assert_equal "$(work_in tau-opencl.json)" "$(sed '$s/,$/]/' "$PUBLIC/tau-opencl.json" | jq -r '
        map(select(.tid == "2" and (.name | test("TAU") | not)) | (.ts | tonumber) * if .ph == "B" then -1 else 1 end)
        | "\(length / 2) \(add * 1000)"')"
    assert_equal "$(fact_of calls "$PUBLIC/tau-opencl.json")" "$(grep -c '"ph": "B"' "$PUBLIC/tau-opencl.json")"
}

# shellcheck disable=SC2016 # Miller's fields
@test "the kernel logs" {
    need_program mlr
    cd "$PUBLIC"
    assert_equal "$(work_in cuda-profile-csv.log)" "$(grep -v '^#' cuda-profile-csv.log | rows_in '$gputime * 1000')"
    assert_equal "$(work_in cuda-profile-keyvalue.log)" \
        "$({ echo t && sed -n 's/.*gputime=\[ \([^ ]*\).*/\1/p' cuda-profile-keyvalue.log; } | rows_in '$t * 1000')"
    assert_equal "$(work_in opencl-profile-timestamps.log)" "$(grep -v '^#' opencl-profile-timestamps.log |
        rows_in 'int("0x" . $gpuendtimestamp) - int("0x" . $gpustarttimestamp)')"
    assert_equal "$(work_in nvprof-gpu-trace.csv)" "$(sed '/^==/d; /^ms,us/d' nvprof-gpu-trace.csv | rows_in '$Duration * 1000')"
    assert_equal "$(trreport --json --deviceprofile nvprof-gpu-trace.csv | jq '[.deviceprofile[].bytes] | add')" \
        "$(sed '/^==/d; /^ms,us/d' nvprof-gpu-trace.csv | rows_in '($Size ??? 0) * 1048576' | cut -d' ' -f2)"
    assert_equal "$(work_in rocprof-kernels.csv)" "$(rows_in '$DurationNs' < rocprof-kernels.csv)"
    assert_equal "$(work_in rocprofv3-kernel-trace.csv)" \
        "$(rows_in '$End_Timestamp - $Start_Timestamp' < rocprofv3-kernel-trace.csv)"
}

# each_timed COMMAND: runs it on each file that has timestamps, with its number of calls.
each_timed() {
    for file in "$PUBLIC"/{*.gz,*.json,*.csv,opencl*.log}; do
        "$1" "$file" "$(fact_of calls "$file")"
    done
}

# convert TOOL FILE OUTPUT
convert() {
    if [[ $2 == */tau-opencl.json ]]; then run -1 "$1" "$2" -o "$3"; else run -0 "$1" "$2" -o "$3"; fi
}

@test "each converts to SLOG-2 that the checker accepts" {
    # shellcheck disable=SC2317 # each_timed calls it
    check() {
        convert tr2slog2 "$1" out.slog2
        assert_regex "$(slog2_totals out.slog2)" "^states $2,"
    }
    each_timed check
}

@test "each converts to OTF2 that otf2-print accepts" {
    need_program otf2-print
    # OTF2 has no marks, so PyTorch's two become calls of no length.
    # shellcheck disable=SC2317 # each_timed calls it
    check() {
        convert tr2otf2 "$1" out.otf2
        otf2-print --warnings-as-errors out.otf2 > listing 2> complaints
        assert_equal "$(grep '^ENTER' listing | grep -vc 'Iteration Start\|Record Window End') $(wc -c < complaints)" "$2 0"
    }
    each_timed check
}

@test "each converts to Perfetto with all its calls and marks" {
    # shellcheck disable=SC2317 # each_timed calls it
    check() {
        convert tr2perfetto "$1" out.pftrace
        [[ $1 == */tau-opencl.json ]] && { sed '$s/,$/]/' "$1" > closed.json && set -- closed.json "$2"; }
        run -0 python3 "$BATS_TEST_DIRNAME/perfetto_check.py" "$1" out.pftrace
        assert_line --partial "calls $(($2 + $(fact_of marks "$1"))),"
    }
    each_timed check
}
