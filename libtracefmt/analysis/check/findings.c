#include "analysis/check/findings.h"

#include <stdio.h>

enum { MAX_LINES = 8, MAX_PLACES = 64, MAX_RANGES = 24 };

typedef enum { FAULT, NOTE, REMARK } severity;

static const char *const severity_names[] = {"fault", "note", "remark"};

static const char repair_advice[] =
    "trmerge --sync repairs the clocks; trreport's analyses do so themselves where it matters.";

static const struct {
    const char *name;
    severity severity;
    const char *title, *advice;
} kinds[TRF_FOUND_KIND_COUNT] = {
    [TRF_FOUND_DAMAGE] = {"damaged_input", FAULT, "parts of the input are cut, corrupt or missing",
                          "Copy the files again if whole ones exist. Otherwise every tool uses "
                          "what is whole, with status 1."},
    [TRF_FOUND_MISSING_RANK] = {"missing_rank", FAULT, "ranks are missing",
                                "Give the files of all ranks, or their folder. To keep only some "
                                "ranks, use trfilter --ranks."},
    [TRF_FOUND_UNFINISHED_JOB] = {"unfinished_job", FAULT, "the trace ends before the job did",
                                  "See the job's log for a time limit, a crash, an early exit or a "
                                  "full disk. A smaller trace buffer loses less."},
    [TRF_FOUND_LAST_PLACE] = {"last_place", NOTE, "where each rank was last seen",
                              "Look first at the ranks that are not with the others; trdump shows "
                              "their last events."},
    [TRF_FOUND_WAITING] = {"waiting", NOTE, "who was waiting for whom",
                           "Follow the waits to a rank that waits for no one, or for a message "
                           "that was never sent."},
    [TRF_FOUND_DEADLOCK] = {"deadlock", FAULT, "ranks wait for each other in a cycle",
                            "Change the order of these calls, or use MPI_Sendrecv or non-blocking "
                            "calls."},
    [TRF_FOUND_UNFINISHED_CALL] = {"unfinished_call", NOTE, "calls never return",
                                   "Profiles count each up to the last call on its timeline. Look "
                                   "for an exit or a timer left running."},
    [TRF_FOUND_STRAY_LEAVE] = {"stray_exit", NOTE, "calls return that were never entered",
                               "They are left out. Look for a timer that is stopped twice, or for "
                               "tracing that starts late."},
    [TRF_FOUND_CROSSED_CALLS] = {"crossed_calls", NOTE, "calls overlap without nesting",
                                 "Time is charged to the call entered last. Stop timers in the "
                                 "reverse of the order they start."},
    [TRF_FOUND_LONE_SEND] = {"unmatched_send", NOTE, "sends have no receive",
                             "They count as traffic but have no arrow or wait. Tracers omit some "
                             "receives, such as MPI_Mrecv's."},
    [TRF_FOUND_LONE_RECEIVE] = {"unmatched_receive", NOTE, "receives have no send",
                                "They do not count as traffic. See whether the tracer records the "
                                "call that sends them."},
    [TRF_FOUND_PARTIAL_COLLECTIVE] = {"partial_collective", NOTE, "collectives lack members' calls",
                                      "Their time stays MPI time without a cause."},
    [TRF_FOUND_MISMATCHED_COLLECTIVE] = {"mismatched_collective", NOTE,
                                         "members of a communicator call different collectives",
                                         "Check that all call them in one order, and that tracing "
                                         "was on for all."},
    [TRF_FOUND_BACKWARD_MESSAGE] = {"backward_message", NOTE,
                                    "messages arrive before they are sent", repair_advice},
    [TRF_FOUND_EARLY_COLLECTIVE] = {"early_collective", NOTE,
                                    "ranks leave a collective before one they wait for enters it",
                                    repair_advice},
    [TRF_FOUND_DEVICE_CLOCK] = {"device_clock", NOTE, "device clocks disagree with their hosts'",
                                "trmerge --sync repairs them."},
    [TRF_FOUND_FLUSH] = {"flush", NOTE, "the tracer stopped the program to write its buffer",
                         "Other ranks may have waited for that. Enlarge the buffer "
                         "(TAU_MAX_RECORDS, SCOREP_TOTAL_MEMORY)."},
    [TRF_FOUND_THROTTLED] = {"throttled", NOTE, "the tracer stopped recording some functions",
                             "Their later calls count as time of their callers. TAU_THROTTLE=0 "
                             "records all."},
    [TRF_FOUND_RANK_GAP] = {"rank_gap", NOTE, "the numbers of the ranks have gaps",
                            "Nothing recorded involves those ranks. Give their files too, unless "
                            "they were left out on purpose."},
    [TRF_FOUND_READER_NOTE] = {"reader_note", NOTE, "noticed in reading",
                               "The section 5 manual page of the format says more."},
    [TRF_FOUND_REMARK] = {"remark", REMARK, "habits of the tracer, and notes of earlier tools",
                          "Nothing."},
};

void trf_findings_free(trf_findings *findings)
{
    for (size_t kind = 0; kind < TRF_FOUND_KIND_COUNT; kind++)
        free(findings->of[kind].items);
    trf_arena_free(&findings->arena);
}

void trf_add_finding(trf_findings *findings, trf_finding_kind kind, uint32_t location, int64_t time,
                     uint64_t count, const char *detail)
{
    const trf_location *place = trf_location_at(findings->trace, location);
    trf_finding found = {kind,
                         place ? place->rank : TRF_UNKNOWN,
                         place ? place->thread : TRF_NONE,
                         time == TRF_NO_INTEGER ? time : time - findings->trace->start,
                         count,
                         detail};
    if (detail)
        TRF_PUSH(&findings->trace->log, findings->of[kind], found);
}

const char *trf_name_ranks(trf_findings *findings, const int32_t *ranks, size_t count)
{
    char list[MAX_RANGES * 2 * TRF_NUMBER_ROOM] = "";
    size_t used = 0;
    size_t at = 0;
    for (size_t ranges = 0; at < count && ranges < MAX_RANGES; ranges++, at++) {
        int32_t first = ranks[at];
        while (at + 1 < count && ranks[at + 1] == ranks[at] + 1)
            at++;
        used +=
            (size_t)snprintf(list + used, sizeof list - used, "%s%d", ranges ? ", " : "", first);
        if (ranks[at] != first)
            used += (size_t)snprintf(list + used, sizeof list - used, "-%d", ranks[at]);
    }
    if (at < count)
        snprintf(list + used, sizeof list - used, " and %zu more", count - at);
    const char *text = trf_finding_text(findings, "rank%s %s", trf_plural(count), list);
    return text ? text : "";
}

static size_t count_kinds(const trf_findings *findings, severity level)
{
    size_t count = 0;
    for (size_t kind = 0; kind < TRF_FOUND_KIND_COUNT; kind++)
        count += kinds[kind].severity == level && findings->of[kind].count;
    return count;
}

bool trf_findings_pass(const trf_findings *findings, bool strict)
{
    return !count_kinds(findings, FAULT) && !(strict && count_kinds(findings, NOTE));
}

static void add_rows(trf_table *table, const trf_findings *findings, size_t kind)
{
    for (size_t i = 0; i < findings->of[kind].count; i++) {
        const trf_finding *found = &findings->of[kind].items[i];
        trf_table_add_row(
            table, (trf_cell[]){TRF_TEXT_CELL(severity_names[kinds[kind].severity]),
                                TRF_TEXT_CELL(kinds[kind].name), trf_known_cell(found->rank),
                                trf_known_cell(found->thread == TRF_NONE ? TRF_UNKNOWN
                                                                         : (int64_t)found->thread),
                                TRF_INTEGER_CELL(found->time), TRF_INTEGER_CELL(found->count),
                                TRF_TEXT_CELL(found->detail), TRF_TEXT_CELL(kinds[kind].advice)});
    }
}

static void add_lines(trf_table *table, const trf_findings *findings, size_t kind)
{
    bool is_of_groups = kind >= TRF_FOUND_UNFINISHED_JOB && kind <= TRF_FOUND_DEADLOCK;
    size_t count = findings->of[kind].count;
    size_t shown = TRF_MIN(count, (size_t)(kind == TRF_FOUND_LAST_PLACE ? MAX_PLACES : MAX_LINES));
    trf_table_remark(table, "%s: %s", severity_names[kinds[kind].severity], kinds[kind].title);
    for (size_t i = 0; i < shown; i++) {
        const trf_finding *found = &findings->of[kind].items[i];
        if (is_of_groups || found->time == TRF_NO_INTEGER)
            trf_table_remark(table, "  %s", found->detail);
        else
            trf_table_remark(table, "  rank %d, thread %u, %s %s: %s", found->rank, found->thread,
                             found->count > 1 ? "from" : "at", trf_show_time(found->time).text,
                             found->detail);
    }
    if (shown < count)
        trf_table_remark(table, "  and %zu more, which --csv lists", count - shown);
    if (kinds[kind].severity != REMARK)
        trf_table_remark(table, "  To do: %s", kinds[kind].advice);
    trf_table_add_remark(table, "");
}

static void add_verdict(trf_table *table, const trf_findings *findings)
{
    size_t faults = count_kinds(findings, FAULT);
    size_t notes = count_kinds(findings, NOTE);
    if (faults)
        trf_table_remark(table, "The trace is not sound: %zu fault%s and %zu note%s.", faults,
                         trf_plural(faults), notes, trf_plural(notes));
    else if (notes)
        trf_table_remark(table, "The trace is sound, with %zu note%s.", notes, trf_plural(notes));
    else
        trf_table_add_remark(table, "The trace is sound.");
}

trf_table *trf_findings_table(const trf_findings *findings, trf_style style)
{
    static const trf_column columns[] = {
        {"severity", TRF_COLUMN_TEXT}, {"finding", TRF_COLUMN_TEXT}, {"rank", TRF_COLUMN_ID},
        {"thread", TRF_COLUMN_ID},     {"time_s", TRF_COLUMN_TIME},  {"count", TRF_COLUMN_COUNT},
        {"detail", TRF_COLUMN_TEXT},   {"advice", TRF_COLUMN_TEXT},  {0}};
    trf_table *table = trf_table_new(&findings->trace->log, "findings", NULL, columns);
    for (size_t kind = 0; table && kind < TRF_FOUND_KIND_COUNT; kind++)
        if (findings->of[kind].count)
            (style == TRF_TEXT ? add_lines : add_rows)(table, findings, kind);
    add_verdict(table, findings);
    return table;
}
