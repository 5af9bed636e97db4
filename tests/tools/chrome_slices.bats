#!/usr/bin/env bats
# Chrome JSON that is long enough for threads to parse in slices.
load common

# long_json ARGS: 40,000 calls of 2 us, with these "args", in about 5 MB.
long_json() {
    ARGS=$1 awk 'BEGIN {
        printf "{\"traceEvents\":["
        for (i = 0; i < 40000; i++)
            printf "%s{\"ph\":\"X\",\"n\\u0061me\":\"f\\u00e9%d\",\"cat\":\"work\",\"pid\":1,\"tid\":1," \
                "\"ts\":%d,\"dur\":2,\"args\":%s},{\"ph\":\"C\",\"name\":\"c\",\"pid\":1,\"ts\":%d," \
                "\"args\":{\"value\":%d}}", i ? ",\n" : "", i % 2, 3 * i, ENVIRON["ARGS"], 3 * i, i
        printf "],\"later\":["
        for (i = 0; i < 20000; i++)
            printf "{\"ph\":\"X\",\"name\":\"no\",\"ts\":1,\"dur\":1},"
        print "{}]}"
    }'
}

# same_in_threads STATUS FILE: the events and the messages do not depend on the threads.
same_in_threads() {
    for jobs in 1 3; do
        status=0
        trdump --jobs $jobs "$2" > $jobs.txt 2> $jobs.log || status=$?
        assert_equal $status "$1"
    done
    cmp 1.txt 3.txt
    diff 1.log 3.log
}

@test "every event counts once, whatever only looks like the end of one" {
    for args in '{}' '{"text":"},{\"ph\":\"X\"},{"}' '{"list":[{"ph":"X"},{"ph":"X"},{}]}'; do
        long_json "$args" > long.json
        same_in_threads 0 long.json
        run -0 trreport -q --jobs 3 --csv --functionprofile long.json
        assert_equal "${lines[*]:1}" "fé0,work,20000,0.040000000,0.040000000 fé1,work,20000,0.040000000,0.040000000"
    done
}

@test "a fault in a late slice keeps its place, and the events before it" {
    long_json '{}' > long.json
    sed '30001s/"dur":2/"dur":?/' long.json > syntax.json
    same_in_threads 1 syntax.json
    assert grep -q "the 60000 events before that are used" 3.log
    sed '30001s/"dur":2/"dur":-2/' long.json > negative.json
    same_in_threads 1 negative.json
    assert grep -q "event 60001 is left out" 3.log
    head -c 4000000 long.json > cut.json
    same_in_threads 1 cut.json
    assert grep -q "byte 4000000: the JSON is cut off" 3.log
    sed "30001s/{}/$(printf '[%.0s' {1..254})$(printf ']%.0s' {1..254})/" long.json > deep.json
    same_in_threads 2 deep.json
    assert grep -q "deeper than the limit" 3.log
}
