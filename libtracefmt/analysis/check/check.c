/* Is this trace sound? Turns what an inspection saw into findings. */
#include <inttypes.h>

#include "analysis/check/inspection.h"
#include "pipeline/pipeline.h"
#include "table/render.h"
#include "transform/selection.h"

static const char *describe_peer(trf_findings *findings, const trf_event *end)
{
    if (end->peer == TRF_UNKNOWN)
        return "an unknown rank";
    const char *text = end->tag == TRF_UNKNOWN
                           ? trf_finding_text(findings, "rank %d", end->peer)
                           : trf_finding_text(findings, "rank %d with tag %d", end->peer, end->tag);
    return text ? text : "";
}

static const char *describe(trf_findings *findings, const trf_cases *cases)
{
    const trf_event *first = &cases->first;
    uintmax_t count = cases->count;
    const char *plural = trf_plural(count);
    const char *which = count == 1 ? "" : ", the first";
    trf_quantity amount = trf_show_time(cases->amount);
    switch (cases->kind) {
    case TRF_FOUND_STRAY_LEAVE:
    case TRF_FOUND_CROSSED_CALLS:
        return trf_finding_text(findings, "%ju exit%s%s from %s", count, plural, which,
                                trf_function_at(findings->trace, first->ref)->name);
    case TRF_FOUND_LONE_SEND:
        return trf_finding_text(findings, "%ju send%s%s to %s", count, plural, which,
                                describe_peer(findings, first));
    case TRF_FOUND_LONE_RECEIVE:
        return trf_finding_text(findings, "%ju receive%s%s from %s", count, plural, which,
                                describe_peer(findings, first));
    case TRF_FOUND_BACKWARD_MESSAGE:
        return trf_finding_text(findings, "%ju receive%s%s from %s; up to %s early", count, plural,
                                which, describe_peer(findings, first), amount.text);
    case TRF_FOUND_EARLY_COLLECTIVE:
        return trf_finding_text(findings, "%ju call%s%s of %s; up to %s early", count, plural,
                                which, trf_collective_name(first->operation), amount.text);
    case TRF_FOUND_FLUSH:
        return trf_finding_text(findings, "%ju time%s, for %s in all", count, plural, amount.text);
    default:
        return trf_finding_text(findings, "%ju call%s%s of %s", count, plural, which,
                                trf_collective_name(first->operation));
    }
}

static void find_notices(trf_findings *findings)
{
    const trf_notice *notice;
    for (size_t i = 0; (notice = trf_notice_at(findings->trace, i)); i++)
        trf_add_finding(findings,
                        notice->severity >= TRF_DAMAGE ? TRF_FOUND_DAMAGE
                        : notice->severity == TRF_NOTE ? TRF_FOUND_READER_NOTE
                                                       : TRF_FOUND_REMARK,
                        TRF_NONE, TRF_NO_INTEGER, 1, notice->text);
}

static void find_absent_ranks(const trf_inspection *inspection, trf_findings *findings, bool named)
{
    const trf_definitions *defs = &inspection->trace->defs;
    TRF_VECTOR(int32_t) absent = {0};
    for (int32_t rank = 0; rank < (int32_t)(named ? inspection->ranks.count : defs->ranks.count);
         rank++)
        if (trf_main_location(defs, rank) == TRF_NONE &&
            inspection->ranks.items[rank].is_named == named)
            TRF_PUSH(defs->log, absent, rank);
    if (absent.count)
        trf_add_finding(findings, named ? TRF_FOUND_MISSING_RANK : TRF_FOUND_RANK_GAP, TRF_NONE,
                        TRF_NO_INTEGER, absent.count,
                        trf_finding_text(findings, "the inputs lack %s%s",
                                         trf_name_ranks(findings, absent.items, absent.count),
                                         named ? ", which messages or collectives involve" : ""));
    free(absent.items);
}

static void find_throttling(trf_findings *findings)
{
    const trf_function *function;
    for (uint32_t id = 0; (function = trf_function_at(findings->trace, id)); id++)
        if (function->throttled)
            trf_add_finding(findings, TRF_FOUND_THROTTLED, TRF_NONE, TRF_NO_INTEGER, 1,
                            function->name);
}

static void find_open_calls(const trf_inspection *inspection, trf_findings *findings,
                            uint32_t location)
{
    const trf_frame *top = trf_top(&inspection->stacks, location);
    size_t count = inspection->stacks.of[location].frames.count;
    if (top)
        trf_add_finding(findings, TRF_FOUND_UNFINISHED_CALL, location,
                        inspection->stacks.of[location].frames.items->start, count,
                        trf_finding_text(findings, "%zu call%s of %s", count,
                                         count == 1 ? "" : "s, the innermost",
                                         trf_function_at(findings->trace, top->function)->name));
}

static void find_device_error(trf_findings *findings, uint32_t location,
                              const trf_correction *correction)
{
    if (trf_corrects(correction))
        trf_add_finding(findings, TRF_FOUND_DEVICE_CLOCK, location, correction->origin, 1,
                        trf_finding_text(findings, "its clock is %s %s",
                                         trf_show_time(imaxabs(correction->offset)).text,
                                         correction->offset < 0 ? "ahead" : "behind"));
}

static void find_cases(const trf_inspection *inspection, trf_findings *findings, uint32_t location)
{
    for (trf_finding_kind kind = 0; kind < TRF_FOUND_KIND_COUNT; kind++) {
        uint32_t id = trf_index_find(&inspection->case_ids, (trf_key){kind, location});
        /* Calls that were grouped wrongly say nothing about the clocks. */
        if (id == TRF_NONE ||
            (kind == TRF_FOUND_EARLY_COLLECTIVE && inspection->collectives.misjudged))
            continue;
        const trf_cases *cases = &inspection->cases.items[id];
        trf_add_finding(findings, kind, location, cases->first.time, cases->count,
                        describe(findings, cases));
    }
}

static void find_all(const trf_inspection *inspection, trf_findings *findings)
{
    const trf_definitions *defs = &inspection->trace->defs;
    uint32_t *locations = trf_locations_in_order(defs);
    trf_correction *corrections = TRF_NEW(defs->log, trf_correction, defs->locations.count);
    find_notices(findings);
    find_absent_ranks(inspection, findings, true);
    if (!trf_is_selected_part(defs))
        find_absent_ranks(inspection, findings, false);
    find_throttling(findings);
    bool is_unfinished = trf_find_last_places(inspection, findings);
    if (corrections && inspection->devices)
        trf_fit_devices(inspection->devices, corrections);
    for (size_t i = 0; locations && corrections && i < defs->locations.count; i++) {
        if (!is_unfinished)
            find_open_calls(inspection, findings, locations[i]);
        find_device_error(findings, locations[i], &corrections[locations[i]]);
        find_cases(inspection, findings, locations[i]);
    }
    free(locations);
    free(corrections);
}

trf_status trf_check(trf_trace *trace, const char *path, const trf_check_options *options)
{
    static const trf_check_options defaults;
    options = options ? options : &defaults;
    trf_inspection inspection = {0};
    trf_findings findings = {.trace = trace};
    trace->durations_suffice = true;
    trf_start(trace, (trf_needs){TRF_EVERYTHING, TRF_ORDER_TIME});
    trf_output *output = trf_create_output(trace, path, TRF_OUTPUT_TEXT);
    if (output && trf_inspect(&inspection, trace)) {
        find_all(&inspection, &findings);
        trf_table *table = trf_findings_table(&findings, options->style);
        if (table)
            trf_render(output, &table, 1, options->style);
        trf_table_free(table);
    }
    bool passes = trf_findings_pass(&findings, options->strict);
    trf_inspection_free(&inspection);
    trf_findings_free(&findings);
    trf_status status = trf_finish(trace, output);
    return status == TRF_OK && !passes ? TRF_DAMAGED : status;
}
