/* Tells STF's files apart, and opens the parts that a job needs. */
#include <fnmatch.h>

#include "read/format.h"
#include "read/stf/stf.h"

#define PART_PATTERNS "*.stf.dcl", "*.stf.msg", "*.stf.cop", "*.stf.sts", "*.stf.f.*", "*.stf.*.anc"

static bool has_magic(const trf_input *input)
{
    const char *head = (const char *)input->head;
    return trf_starts_with(head, STF_INDEX_MAGIC) || trf_starts_with(head, STF_SINGLE_MAGIC);
}

static bool is_named_like_part(const char *name)
{
    static const char *const patterns[] = {PART_PATTERNS};
    for (size_t i = 0; i < TRF_COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static bool lists_settings(const trf_input *input)
{
    return strstr((const char *)input->head, "LOGFILE-NAME") != NULL;
}

static trf_bid probe(const trf_input *input)
{
    if (has_magic(input))
        return TRF_BY_MAGIC;
    if (is_named_like_part(input->name))
        return TRF_BY_SHAPE;
    return lists_settings(input) || (input->head_size && trf_ends_with(input->name, ".stf"))
               ? TRF_BY_NAME
               : TRF_NOT_MINE;
}

static void release(void *object)
{
    stf_trace *stf = object;
    while (stf->blobs.count)
        trf_blob_free(stf->blobs.items[--stf->blobs.count]);
    free(stf->blobs.items);
    free(stf->parts.items);
    free(stf->strings.items);
    free(stf->communicators);
    trf_index_free(&stf->packed_parts);
    trf_index_free(&stf->string_ids);
    trf_index_free(&stf->functions);
    trf_arena_free(&stf->schema.arena);
    free(stf);
}

static bool read_declarations(stf_trace *stf)
{
    trf_log *log = &stf->trace->log;
    for (stf_part *part = stf->parts.items; part && part < stf->parts.items + stf->parts.count;
         part++) {
        if (part->content != STF_DECLARATIONS)
            continue;
        const char *fault = trf_stf_open_part(stf, part);
        if (fault)
            return trf_fail(log, "%s; it has the declarations, without which nothing can be read",
                            fault);
        return part->blob && trf_stf_read_declarations(stf, part->blob);
    }
    return trf_fail(log, "%s: is cut off: it names no part with the declarations",
                    stf->index->name);
}

/* Each process has at most one part with calls, and has it to itself. */
static bool check_call_parts(const stf_trace *stf)
{
    trf_log *log = &stf->trace->log;
    bool *has_part = TRF_NEW(log, bool, stf->processes);
    for (size_t i = 0; has_part && i < stf->parts.count; i++) {
        const stf_part *part = &stf->parts.items[i];
        if (part->content != STF_CALLS)
            continue;
        if (part->process >= stf->processes || has_part[part->process])
            trf_fail(log,
                     "%s: this variant of STF is not read: part %s is not the only part of "
                     "just one of the %u processes",
                     stf->index->name, part->suffix, stf->processes);
        else
            has_part[part->process] = true;
    }
    free(has_part);
    return !trf_failed(log);
}

static const struct {
    stf_content content;
    uint32_t kinds;
    const char *title;
} event_sorts[] = {{STF_MESSAGES, TRF_MESSAGES, "messages"},
                   {STF_COLLECTIVES, TRF_COLLECTIVES, "collectives"},
                   {STF_CALLS, TRF_CALLS, "calls"}};

/* Returns how many are there, and adds those that are not to `absent`. */
static size_t open_parts(stf_trace *stf, stf_content content, const char *title, size_t *absent)
{
    const char *first_fault = NULL;
    size_t declared = 0;
    size_t opened = 0;
    for (stf_part *part = stf->parts.items; part < stf->parts.items + stf->parts.count; part++) {
        if (part->content != content)
            continue;
        const char *fault = trf_stf_open_part(stf, part);
        first_fault = first_fault ? first_fault : fault;
        declared++;
        opened += !fault;
    }
    if (first_fault && declared == 1)
        trf_damage(&stf->trace->log, "%s; it had the %s", first_fault, title);
    else if (first_fault)
        trf_damage(&stf->trace->log, "%s; in all, %zu of the %zu parts with %s cannot be read",
                   first_fault, declared - opened, declared, title);
    *absent += declared - opened;
    return opened;
}

static bool open_event_parts(stf_trace *stf)
{
    trf_trace *trace = stf->trace;
    size_t opened = 0;
    size_t absent = 0;
    for (size_t i = 0; i < TRF_COUNT_OF(event_sorts); i++)
        if (trf_needs_any(trace, event_sorts[i].kinds))
            opened += open_parts(stf, event_sorts[i].content, event_sorts[i].title, &absent);
    if (absent && !opened)
        return trf_fail(&trace->log, "%s: none of the parts that this job needs is there",
                        stf->input->name);
    for (const stf_part *part = stf->parts.items; part < stf->parts.items + stf->parts.count;
         part++) {
        if (part->content == STF_OTHER_EVENTS && trf_needs_any(trace, TRF_KIND_BIT(TRF_COUNTER))) {
            trf_note(&trace->log,
                     "%s: parts such as %s hold events other than calls, messages "
                     "and collectives, and are not read",
                     stf->input->name, part->suffix);
            break;
        }
    }
    return !trf_failed(&trace->log);
}

static bool open_trace(trf_trace *trace, trf_input *input)
{
    stf_trace *stf = TRF_NEW(&trace->log, stf_trace, 1);
    if (!trf_defer(trace, release, stf))
        return false;
    *stf = (stf_trace){.trace = trace, .input = input, .schema.log = &trace->log};
    if (!trf_stf_open_container(stf) || !trf_stf_read_index(stf))
        return false;
    if (!stf->is_single_file && !input->is_file)
        return trf_fail(&trace->log,
                        "%s: is only the index of an STF trace; give its file name, "
                        "so that the parts beside it are found",
                        input->name);
    for (size_t i = 0; i < stf->parts.count; i++)
        trf_stf_protect_part(stf, &stf->parts.items[i]);
    trf_starts_by(trace, 0); /* the collector counts from the first event */
    return read_declarations(stf) && (!trf_needs_any(trace, TRF_CALLS) || check_call_parts(stf)) &&
           open_event_parts(stf) && trf_stf_add_strands(stf);
}

static bool refuse_settings(trf_trace *trace, const trf_input *input)
{
    static const char *const endings[] = {".stf", ".single.stf"};
    const char *dot = strrchr(basename(input->name), '.');
    int stem = dot ? (int)(dot - input->name) : 0;
    for (size_t i = 0; dot && i < TRF_COUNT_OF(endings); i++) {
        const char *path = trf_arena_printf(&trace->log, &trace->files.arena, "%.*s%s", stem,
                                            input->name, endings[i]);
        if (path && trf_protect(&trace->files, path))
            return trf_fail(&trace->log, "%s: lists the collector's settings; the trace is %s",
                            input->name, path);
    }
    return trf_fail(&trace->log,
                    "%s: lists the collector's settings, and there is no .stf file "
                    "of that name; was the job killed before it wrote its trace?",
                    input->name);
}

/* The input has been parked, so its head is read again. */
static bool is_trace(trf_input *input, bool *is_settings)
{
    trf_input *again = input->head ? input : trf_input_open(input->files, input->path);
    bool found = again && has_magic(again);
    *is_settings = again && !found && lists_settings(again);
    if (again && again != input)
        trf_input_close(again);
    return found;
}

/* "x.*" also names the parts and the settings; beside a trace they do no harm. */
static bool open_stf(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    size_t traces = 0;
    bool is_settings = false;
    for (size_t i = 0; i < count; i++) {
        if (is_trace(inputs[i], &is_settings)) {
            traces++;
            if (!open_trace(trace, inputs[i]))
                return false;
        } else if (!is_settings && !is_named_like_part(inputs[i]->name)) {
            return trf_fail(&trace->log,
                            "%s: does not begin with \"%s\" or \"%s\": it is cut off, "
                            "not STF, or of the older generation of STF, which is not read",
                            inputs[i]->name, STF_INDEX_MAGIC, STF_SINGLE_MAGIC);
        }
    }
    if (traces)
        return true;
    return is_settings ? refuse_settings(trace, inputs[count - 1])
                       : trf_fail(&trace->log,
                                  "%s: is one part of an STF trace; name the index, "
                                  "whose name ends in .stf",
                                  inputs[count - 1]->name);
}

const trf_format trf_stf_format = {
    .name = "stf",
    .title = "STF",
    .patterns = (const char *const[]){"*.stf", "*.prot", NULL},
    .tracer_names = (const char *const[]){"*.stf", PART_PATTERNS, NULL},
    .probe = probe,
    .open = open_stf,
};
