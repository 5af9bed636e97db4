#include "read/detect.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>

#include "io/lines.h"
#include "read/format.h"

typedef struct {
    trf_input *input;
    const trf_format *format;
} claimed_input;

typedef struct {
    trf_trace *trace;
    const trf_format *forced;
    TRF_VECTOR(claimed_input) inputs;
} detection;

typedef struct {
    char text[256];
} format_list;

static format_list list_formats(bool titles)
{
    format_list list = {""};
    for (const trf_format *const *format = trf_formats; *format; format++)
        trf_append_word(list.text, sizeof list.text, titles ? (*format)->title : (*format)->name);
    return list;
}

static bool find_forced_format(detection *found)
{
    const char *name = found->trace->forced_format;
    for (const trf_format *const *format = trf_formats; name && *format; format++)
        if (strcasecmp((*format)->name, name) == 0)
            found->forced = *format;
    return !name || found->forced ||
           trf_fail(&found->trace->log, "no format is called \"%s\"; there are: %s", name,
                    list_formats(false).text);
}

static const trf_format *highest_bidder(const trf_input *input)
{
    const trf_format *winner = NULL;
    trf_bid best = TRF_NOT_MINE;
    for (const trf_format *const *format = trf_formats; *format; format++) {
        trf_bid bid = (*format)->probe(input);
        if (bid > best) {
            best = bid;
            winner = *format;
        }
    }
    return winner;
}

static bool refuse(trf_log *log, const trf_input *input)
{
    if (!input->head_size)
        return trf_fail(log, "%s: is empty%s", input->name,
                        input->is_file ? "" : "; did the command before fail?");
    trf_byte_order_mark(input, input->head, input->head_size);
    return trf_fail(log, "%s: not a trace in any known format (%s)", input->name,
                    list_formats(true).text);
}

static void close_input(void *input)
{
    trf_input_close(input);
}

static bool add_file(detection *found, const char *path)
{
    trf_log *log = &found->trace->log;
    trf_input *input = path ? trf_input_open(&found->trace->files, path) : NULL;
    if (!input)
        return trf_fail(log, "%s: %s", path ? path : "", strerror(errno));
    if (!trf_defer(found->trace, close_input, input))
        return false;
    const trf_format *format = found->forced ? found->forced : highest_bidder(input);
    if (!format)
        return refuse(log, input);
    trf_input_park(input);
    return TRF_PUSH(log, found->inputs, (claimed_input){input, format}) && !trf_failed(log);
}

static bool name_matches(const char *pattern, const char *name)
{
    char plain[NAME_MAX + 1];
    if (trf_ends_with(name, ".gz")) {
        snprintf(plain, sizeof plain, "%.*s", (int)strlen(name) - 3, name);
        name = plain;
    }
    return fnmatch(pattern, name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

const char *trf_tracer_of_name(const char *path)
{
    for (const trf_format *const *format = trf_formats; *format; format++)
        for (const char *const *pattern = (*format)->tracer_names; pattern && *pattern; pattern++)
            if (name_matches(*pattern, basename(path)))
                return (*format)->title;
    return NULL;
}

typedef struct {
    const char *path;
    struct dirent **entries;
    int count;
} folder;

typedef struct {
    const char *pattern;
    const char *example; /* the first name that it matches */
} folder_match;

static void close_folder(const folder *place)
{
    for (int i = 0; i < place->count; i++)
        free(place->entries[i]);
    free(place->entries);
}

static const char *path_in(trf_trace *trace, const folder *place, const char *name)
{
    return trf_arena_printf(&trace->log, &trace->files.arena, "%s%s%s", place->path,
                            trf_ends_with(place->path, "/") ? "" : "/", name);
}

static folder_match match_any(const folder *place, const char *const *patterns)
{
    for (const char *const *pattern = patterns; pattern && *pattern; pattern++)
        for (int i = 0; i < place->count; i++)
            if (name_matches(*pattern, place->entries[i]->d_name))
                return (folder_match){*pattern, place->entries[i]->d_name};
    return (folder_match){NULL, NULL};
}

static const char *choose_pattern(const detection *found, const folder *place, bool loose)
{
    folder_match chosen = {NULL, NULL};
    for (const trf_format *const *format = trf_formats; *format; format++) {
        if ((*format)->patterns_are_loose != loose || (found->forced && found->forced != *format))
            continue;
        folder_match match = match_any(place, (*format)->patterns);
        if (match.pattern && chosen.pattern)
            trf_fail(&found->trace->log,
                     "%s: holds more than one trace (%s, %s); name the one to read", place->path,
                     chosen.example, match.example);
        chosen = match.pattern ? match : chosen;
    }
    return chosen.pattern;
}

/* The path of a file that a killed run left one level down, or NULL. */
static const char *find_remains(trf_trace *trace, const folder *place)
{
    const char *found = NULL;
    for (int i = 0; i < place->count && !found; i++) {
        const char *name = place->entries[i]->d_name;
        folder below = {.path = *name == '.' ? NULL : path_in(trace, place, name)};
        below.count = below.path ? scandir(below.path, &below.entries, NULL, versionsort) : 0;
        for (const trf_format *const *format = trf_formats; *format && !found; format++) {
            const char *example = match_any(&below, (*format)->remains).example;
            found = example ? path_in(trace, &below, example) : NULL;
        }
        close_folder(&below);
    }
    return found;
}

static bool add_folder(detection *found, const char *path)
{
    trf_trace *trace = found->trace;
    folder place = {.path = path};
    place.count = scandir(path, &place.entries, NULL, versionsort);
    if (place.count < 0)
        return trf_fail(&trace->log, "%s: %s", path, strerror(errno));
    const char *pattern = choose_pattern(found, &place, false);
    pattern = pattern ? pattern : choose_pattern(found, &place, true);
    const char *remains = pattern ? NULL : find_remains(trace, &place);
    if (remains)
        add_file(found, remains);
    else if (!pattern)
        trf_fail(&trace->log,
                 "%s: holds no trace in any known format (%s) under its usual name; if it has "
                 "another, name the file",
                 path, list_formats(true).text);
    for (int i = 0; i < place.count; i++) {
        const char *name = place.entries[i]->d_name;
        if (pattern && !trf_failed(&trace->log) && name_matches(pattern, name))
            add_file(found, path_in(trace, &place, name));
    }
    close_folder(&place);
    return !trf_failed(&trace->log);
}

static bool add_path(detection *found, const char *path)
{
    struct stat file;
    bool is_folder = strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
    return is_folder ? add_folder(found, path) : add_file(found, path);
}

static bool open_format(const detection *found, const trf_format *format)
{
    trf_trace *trace = found->trace;
    TRF_VECTOR(trf_input *) own = {0};
    for (size_t i = 0; i < found->inputs.count; i++)
        if (found->inputs.items[i].format == format)
            TRF_PUSH(&trace->log, own, found->inputs.items[i].input);
    if (own.count && !trf_failed(&trace->log)) {
        trace->format = trace->format ? "mixed" : format->title;
        if (!format->open(trace, own.items, own.count))
            trf_fail(&trace->log, "%s: cannot be read as %s", own.items[0]->name, format->title);
    }
    free(own.items);
    return !trf_failed(&trace->log);
}

bool trf_open_inputs(trf_trace *trace)
{
    detection found = {.trace = trace};
    bool going = !trf_failed(&trace->log) && find_forced_format(&found);
    if (going && !trace->paths.count)
        going = add_path(&found, "-");
    for (size_t i = 0; going && i < trace->paths.count; i++)
        going = add_path(&found, trace->paths.items[i]);
    trace->has_one_input = found.inputs.count == 1;
    for (const trf_format *const *format = trf_formats; going && *format; format++)
        going = open_format(&found, *format);
    free(found.inputs.items);
    return going;
}
