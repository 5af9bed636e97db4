/* TAU lists its files nowhere, and a new run overwrites only those that it has too. So this looks
 * for signs that a run's per-thread files are too few, or too many. */
#include <dirent.h>
#include <stdio.h>

#include "read/tau/file.h"

/* No thread of a run ends this long before the run's first process begins. */
enum { SLACK_MICROSECONDS = 100000 };

/* The number after `prefix`, or TRF_NONE. `rest` gets what follows it. */
static uint32_t node_in_name(const char *name, const char *prefix, const char **rest)
{
    int64_t node;
    if (!trf_starts_with(name, prefix))
        return TRF_NONE;
    trf_span digits = {name + strlen(prefix), strspn(name + strlen(prefix), "0123456789")};
    *rest = digits.start + digits.length;
    return trf_parse_integer(digits, &node) && node <= UINT16_MAX ? (uint32_t)node : TRF_NONE;
}

enum { HAS_SOME_FILE = 1, HAS_FIRST_THREAD = 2 };

/* Fills in `signs` by node, and returns how many .trc files there are. */
static size_t list_folder(const char *path, uint8_t *signs)
{
    size_t traces = 0;
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const char *rest = "";
        uint32_t node = node_in_name(entry->d_name, "events.", &rest);
        if (node != TRF_NONE && trf_starts_with(rest, ".edf"))
            signs[node] |= HAS_SOME_FILE;
        node = node_in_name(entry->d_name, "tautrace.", &rest);
        if (node != TRF_NONE && (trf_ends_with(rest, ".trc") || trf_ends_with(rest, ".trc.gz"))) {
            signs[node] |= HAS_SOME_FILE | (strstr(rest, ".0.trc") ? HAS_FIRST_THREAD : 0);
            traces++;
        }
    }
    if (folder)
        closedir(folder);
    return traces;
}

/* Who names only some of a folder's files does not want the whole run. False in that case. */
static bool check_folder(trf_trace *trace, const char *example, size_t given)
{
    const char *path = trf_path_beside(&trace->files, example, ".");
    uint8_t *signs = TRF_NEW(&trace->log, uint8_t, UINT16_MAX + 1);
    bool is_whole = path && signs && list_folder(path, signs) == given;
    size_t missing = 0;
    char name[sizeof "tautrace.65535.0.0.trc"];
    for (int32_t node = 0; is_whole && node <= UINT16_MAX; node++)
        if (signs[node] == HAS_SOME_FILE && trf_find_location(&trace->defs, node, 0) == TRF_NONE &&
            !missing++)
            snprintf(name, sizeof name, "tautrace.%u.0.0.trc", (uint16_t)node);
    if (missing)
        trf_damage(&trace->log,
                   "%s: is missing, though other files of its rank are there (%zu such rank%s)",
                   trf_path_beside(&trace->files, example, name), missing, trf_plural(missing));
    free(signs);
    return is_whole && !missing;
}

static void note_absent_ranks(trf_trace *trace)
{
    size_t absent = 0;
    int32_t first = 0;
    for (int32_t rank = 0; (size_t)rank < trace->defs.ranks.count; rank++)
        if (trf_main_location(&trace->defs, rank) == TRF_NONE && !absent++)
            first = rank;
    if (absent)
        trf_note(&trace->log,
                 "no file holds rank %d; in all, %zu of the first %zu ranks %s left out", first,
                 absent, trace->defs.ranks.count, absent == 1 ? "is" : "are");
}

static trf_key folder_of(const trf_input *input)
{
    return trf_key_of(input->path, (size_t)(basename(input->path) - input->path));
}

void trf_tau_check_for_missing(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    trf_index given = {0}; /* by folder */
    bool seems_whole = true;
    for (size_t i = 0; i < count; i++) {
        trf_slot *slot =
            inputs[i]->path ? trf_index_claim(&trace->log, &given, folder_of(inputs[i])) : NULL;
        if (slot)
            slot->id = slot->id == TRF_NONE ? 1 : slot->id + 1;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t files = inputs[i]->path ? trf_index_take(&given, folder_of(inputs[i])) : TRF_NONE;
        if (files != TRF_NONE)
            seems_whole &= check_folder(trace, inputs[i]->path, files);
    }
    if (seems_whole)
        note_absent_ranks(trace);
    trf_index_free(&given);
}

static const char *host_of(const trf_tau_file *file)
{
    const trf_definitions *defs = &file->trace->defs;
    return defs->locations.items[file->threads.items[0].location].node;
}

bool trf_tau_is_stale(const trf_tau_file *file, const trf_tau_file *first)
{
    uint64_t begin = first->first.microseconds;
    trf_tau_record last;
    if (!file->is_per_thread || file->first.microseconds + SLACK_MICROSECONDS >= begin ||
        !trf_tau_read_records(file->blob, file->layout, file->blob->size / file->layout.bytes - 1,
                              &last, 1) ||
        trf_tau_look_up(file->dictionary, last.id)->action != TRF_TAU_WALL_CLOCK ||
        file->blob->size < 3 * (uint64_t)file->layout.bytes ||
        last.microseconds < file->first.microseconds ||
        last.microseconds >= begin - SLACK_MICROSECONDS)
        return false;
    /* The clocks of two hosts may be any way apart. */
    bool is_certain =
        file->first.node == first->first.node || (host_of(file) && host_of(file) == host_of(first));
    trf_say(&file->trace->log, is_certain ? TRF_ERROR : TRF_NOTE,
            "%s: ends %s before %s begins, so %s", file->blob->name,
            trf_show_time((int64_t)(begin - last.microseconds) * 1000).text, first->blob->name,
            is_certain ? "it is left from an earlier run; name only the files of one run"
                       : "it is left from an earlier run, or the hosts' clocks are that far apart");
    return true;
}
