/* Opens TAU traces: pairs each .trc with its .edf, and makes a strand of it. */
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "order/sort.h"
#include "read/format.h"
#include "read/tau/file.h"

typedef struct {
    trf_tau_file *file;
    const trf_input *input;
    trf_input *edf; /* if the user named it */
    const char *edf_path;
} part;

typedef struct {
    trf_trace *trace;
    TRF_VECTOR(trf_input *) traces;
    TRF_VECTOR(trf_input *) edfs;
    trf_index edfs_by_node; /* those called events.NODE.edf */
    TRF_VECTOR(part) parts;
    trf_tau_throttled_list throttled;
    size_t dictionaries_found;
} opening;

static bool is_named(const trf_input *input, const char *pattern)
{
    return input->path && fnmatch(pattern, basename(input->path), FNM_CASEFOLD) == 0;
}

static trf_bid probe(const trf_input *input)
{
    if (trf_tau_is_edf(input))
        return TRF_BY_MAGIC;
    if (trf_tau_guess_layout(input->head, input->head_size).bytes)
        return TRF_BY_SHAPE;
    return is_named(input, "*.trc") || is_named(input, "*.edf") ? TRF_BY_NAME : TRF_NOT_MINE;
}

static void close_file(trf_strand *strand)
{
    trf_tau_file *file = (trf_tau_file *)strand;
    trf_blob_free(file->blob);
    trf_index_free(&file->thread_ids);
    free(file->threads.items);
    free(file);
}

static bool sort_inputs(opening *job, trf_input *const *inputs, size_t count)
{
    trf_log *log = &job->trace->log;
    for (size_t i = 0; i < count; i++) {
        trf_input *input = inputs[i];
        /* A file's head is gone by now, so one with an unusual name is looked at again. */
        bool is_edf = is_named(input, "*.edf") || is_named(input, "*.edf.gz");
        if (!is_edf && !is_named(input, "*.trc")) {
            trf_input *again = input->head ? input : trf_input_open(input->files, input->path);
            is_edf = again && trf_tau_is_edf(again);
            if (again)
                trf_input_park(again);
        }
        if (is_edf && is_named(input, "events.[0-9]*.edf*"))
            trf_index_put(log, &job->edfs_by_node,
                          (trf_key){0, strtoull(strchr(basename(input->path), '.') + 1, NULL, 10)},
                          (uint32_t)job->edfs.count);
        if (is_edf)
            TRF_PUSH(log, job->edfs, input);
        else
            TRF_PUSH(log, job->traces, input);
    }
    if (!job->traces.count)
        return trf_fail(log, "%s: holds only the names of events; give the .trc file%s too",
                        inputs[0]->name, trf_plural(count));
    return !trf_failed(log);
}

/* NULL if it holds no record. */
static trf_tau_file *open_file(const opening *job, trf_input *input)
{
    trf_log *log = &job->trace->log;
    uint8_t head[256];
    trf_tau_file *file = TRF_NEW(log, trf_tau_file, 1);
    if (!file)
        return NULL;
    *file = (trf_tau_file){.strand = {.read = trf_tau_read_events, .close = close_file},
                           .trace = job->trace,
                           .is_per_thread = is_named(input, "tautrace.[0-9]*.[0-9]*.[0-9]*.trc*"),
                           .blob = trf_input_to_blob(input)};
    size_t size = file->blob ? trf_blob_read(file->blob, head, sizeof head, 0) : 0;
    file->layout = trf_tau_guess_layout(head, size);
    if (file->layout.bytes && trf_tau_read_records(file->blob, file->layout, 0, &file->first, 1))
        return file;
    trf_say(log, job->traces.count > 1 ? TRF_DAMAGE : TRF_ERROR, "%s: %s", input->name,
            !size       ? "is empty"
            : size < 64 ? "is cut off in its first records"
                        : "does not start as a TAU trace does");
    close_file(&file->strand);
    return NULL;
}

/* The first of the usual names that exists, or else the most usual. */
static const char *find_edf(trf_files *files, const part *one)
{
    const char *path = one->input->path;
    if (!path)
        return "its .edf";
    const char *own = basename(path);
    const char *dot = strcasestr(own, ".trc");
    char names[2][NAME_MAX + 8];
    size_t count = 0;
    if (!one->file->is_per_thread)
        snprintf(names[count++], sizeof *names, "%.*s.edf",
                 (int)(dot ? (size_t)(dot - own) : strlen(own)), own);
    if (one->file->is_per_thread || one->file->first.id == TRF_TAU_INIT_ID)
        snprintf(names[count++], sizeof *names, "events.%u.edf", one->file->first.node);
    else
        strcpy(names[count++], "tau.edf");
    for (size_t i = 0; i < 2 * count; i++) {
        char name[sizeof *names + 3];
        strcpy(stpcpy(name, names[i / 2]), i % 2 ? ".gz" : "");
        const char *candidate = trf_path_beside(files, path, name);
        if (!candidate || access(candidate, F_OK) == 0)
            return candidate;
    }
    return trf_path_beside(files, path, names[0]);
}

/* A shell sorts node 10 before node 2, so names decide before order does. */
static trf_input *given_edf(const opening *job, const trf_tau_file *file, size_t position)
{
    uint32_t by_node = trf_index_find(&job->edfs_by_node, (trf_key){0, file->first.node});
    if (file->is_per_thread && by_node != TRF_NONE)
        return job->edfs.items[by_node];
    if (job->edfs.count == job->traces.count)
        return job->edfs.items[position];
    if (job->edfs.count == 1 && !job->edfs_by_node.count)
        return job->edfs.items[0];
    if (job->edfs.count > job->edfs_by_node.count)
        trf_fail(&job->trace->log,
                 "%s: %zu .edf files do not fit %zu traces; give one for all, or one for each",
                 job->edfs.items[0]->name, job->edfs.count, job->traces.count);
    return NULL;
}

static int compare_parts(const void *left, const void *right)
{
    const part *a = left;
    const part *b = right;
    int order = trf_compare_names(basename(a->edf_path), basename(b->edf_path));
    order = order ? order : strcmp(a->edf_path, b->edf_path);
    order = order ? order : TRF_COMPARE(a->file->first.node, b->file->first.node);
    return order ? order : TRF_COMPARE(a->file->first.thread, b->file->first.thread);
}

static bool list_parts(opening *job)
{
    trf_log *log = &job->trace->log;
    for (size_t i = 0; i < job->traces.count && !trf_failed(log); i++) {
        part one = {.input = job->traces.items[i], .file = open_file(job, job->traces.items[i])};
        if (!one.file)
            continue;
        one.edf = given_edf(job, one.file, i);
        one.edf_path = one.edf ? one.edf->name : find_edf(&job->trace->files, &one);
        if (!one.edf_path || !TRF_PUSH(log, job->parts, one))
            close_file(&one.file->strand);
    }
    if (!job->parts.count)
        return trf_fail(log, "%s: no file of the trace holds a record", job->traces.items[0]->name);
    TRF_SORT(job->parts, compare_parts);
    return !trf_failed(log);
}

static trf_tau_dictionary *open_dictionary(opening *job, const part *one)
{
    trf_trace *trace = job->trace;
    trf_tau_dictionary *dictionary = TRF_NEW(&trace->log, trf_tau_dictionary, 1);
    if (!trf_defer(trace, trf_tau_free_dictionary, dictionary))
        return NULL;
    dictionary->name = one->edf_path;
    trf_input *edf =
        one->edf || !one->input->path ? one->edf : trf_input_open(&trace->files, one->edf_path);
    if (!edf && one->input->path)
        trf_damage(&trace->log, "%s: %s; without it, only the messages of %s can be read",
                   one->edf_path, strerror(errno), one->input->name);
    else if (!edf)
        trf_damage(&trace->log, "%s: a TAU trace needs its .edf; name it with -e",
                   one->input->name);
    if (!trf_tau_read_edf(&trace->log, edf, dictionary))
        return NULL;
    job->dictionaries_found += !dictionary->is_missing;
    return dictionary;
}

/* The parts share one .edf. */
static bool open_parts(opening *job, const part *parts, size_t count)
{
    trf_tau_dictionary *dictionary = open_dictionary(job, parts);
    trf_tau_file **files = dictionary ? TRF_NEW(&job->trace->log, trf_tau_file *, count) : NULL;
    if (!files)
        return false;
    for (size_t i = 0; i < count; i++) {
        files[i] = parts[i].file;
        files[i]->dictionary = dictionary;
    }
    bool defined = trf_tau_survey(job->trace, dictionary, files, count) &&
                   trf_tau_define(job->trace, dictionary, &job->throttled);
    trf_tau_drop_entries(dictionary);
    free(files);
    return defined;
}

static bool define_all(opening *job)
{
    const part *parts = job->parts.items;
    for (size_t first = 0, end = 0; first < job->parts.count; first = end) {
        while (end < job->parts.count && strcmp(parts[end].edf_path, parts[first].edf_path) == 0)
            end++;
        if (!open_parts(job, parts + first, end - first))
            return false;
    }
    bool has_messages = parts->file->first.id == TRF_TAU_INIT_ID;
    if (!job->dictionaries_found && (trf_needs_any(job->trace, ~TRF_MESSAGES) || !has_messages))
        return trf_fail(&job->trace->log,
                        "%s: no .edf file could be read, so no event has a name; put %s beside the "
                        "trace, or name it with -e",
                        parts->input->name, basename(parts->edf_path));
    return trf_tau_define_throttled(job->trace, &job->throttled);
}

static bool take_census(const opening *job)
{
    const trf_tau_file *first = NULL;
    bool all_per_thread = true;
    for (size_t i = 0; i < job->parts.count; i++) {
        const trf_tau_file *file = job->parts.items[i].file;
        all_per_thread &= file->is_per_thread;
        if (file->is_per_thread && !file->first.node && !file->first.thread)
            first = file;
    }
    for (size_t i = 0; first && i < job->parts.count; i++)
        if (trf_tau_is_stale(job->parts.items[i].file, first))
            break;
    if (all_per_thread)
        trf_tau_check_for_missing(job->trace, job->traces.items, job->traces.count);
    return !trf_failed(&job->trace->log);
}

static bool open_tau(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    opening job = {.trace = trace};
    bool going = sort_inputs(&job, inputs, count) && list_parts(&job) && define_all(&job) &&
                 take_census(&job);
    for (size_t i = 0; i < job.parts.count; i++) {
        trf_tau_file *file = job.parts.items[i].file;
        if (going)
            going = trf_add_strand(trace, file->is_unsorted ? trf_sort(trace, &file->strand)
                                                            : &file->strand);
        else
            close_file(&file->strand);
    }
    free(job.traces.items);
    free(job.edfs.items);
    free(job.parts.items);
    free(job.throttled.items);
    trf_index_free(&job.edfs_by_node);
    return going;
}

const trf_format trf_tau_format = {
    .name = "tau",
    .title = "TAU",
    .patterns = (const char *const[]){"tautrace.*.trc", "tau.trc", "*.trc", NULL},
    .tracer_names = (const char *const[]){"tautrace.*.trc", "events.*.edf", NULL},
    .probe = probe,
    .open = open_tau,
};
