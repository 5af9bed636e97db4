#include "transform/criteria.h"

#include <fnmatch.h>
#include <stdio.h>

enum { MAX_NAMES_SHOWN = 12, SHOWN_NAME_BYTES = 80 };

typedef TRF_VECTOR(const char *) name_list;

bool trf_window_of(const trf_choices *choices, trf_range *window, const char **culprit)
{
    *window = (trf_range){0, INT64_MAX};
    for (size_t i = 0; i < choices->count; i++) {
        trf_range range;
        if (choices->items[i].what != TRF_SELECT_TIME)
            continue;
        *culprit = choices->items[i].text;
        if (!trf_parse_time_range(*culprit, &range))
            return false;
        *window = (trf_range){TRF_MAX(window->low, range.low), TRF_MIN(window->high, range.high)};
        if (window->low >= window->high)
            return false;
    }
    return true;
}

static int64_t number_of(const trf_location *location, trf_criterion what)
{
    return what == TRF_SELECT_RANKS ? location->rank : (int64_t)location->thread;
}

/* A range may span gaps in the trace's numbers, but not go beyond them. TRF_UNKNOWN if all fit. */
static int64_t first_missing(const trf_ranges *wanted, const trf_ranges *present)
{
    for (size_t i = 0; i < wanted->count; i++) {
        trf_range range = wanted->items[i];
        if (!present->count || !trf_ranges_meet(present, range))
            return range.low;
        if (range.high != INT64_MAX && range.high > present->items[present->count - 1].high)
            return range.high;
    }
    return TRF_UNKNOWN;
}

static void add_numbers(trf_trace *trace, const trf_choice *choice, const trf_ranges *present,
                        trf_ranges *wanted)
{
    trf_log *log = &trace->log;
    const char *noun = choice->what == TRF_SELECT_RANKS ? "rank" : "thread";
    const char *shown = trf_show_ranges(log, &trace->files.arena, present);
    if (!shown)
        return;
    if (!trf_parse_list(log, choice->text, wanted))
        trf_fail(log, "\"%s\" is not a list of %ss such as 0-3,8; there are: %s", choice->text,
                 noun, shown);
    else if (first_missing(wanted, present) != TRF_UNKNOWN)
        trf_fail(log, "there is no %s %jd; there are: %s", noun,
                 (intmax_t)first_missing(wanted, present), shown);
}

/* Narrows the locations that are kept so far, by rank or by thread. */
static void choose_locations(trf_selection *selection, const trf_choices *choices,
                             trf_criterion what)
{
    trf_trace *trace = selection->trace;
    const trf_location *locations = trace->defs.locations.items;
    trf_ranges present = {0};
    trf_ranges wanted = {0};
    for (size_t id = 0; id < trace->defs.locations.count; id++) {
        int64_t number = number_of(&locations[id], what);
        if (selection->keeps_location[id])
            TRF_PUSH(&trace->log, present, (trf_range){number, number});
    }
    trf_join_ranges(&present);
    for (size_t i = 0; i < choices->count; i++)
        if (choices->items[i].what == what)
            add_numbers(trace, &choices->items[i], &present, &wanted);
    trf_join_ranges(&wanted);
    for (size_t id = 0; wanted.count && id < trace->defs.locations.count; id++) {
        selection->keeps_location[id] &= trf_ranges_hold(&wanted, number_of(&locations[id], what));
        selection->drops_locations |= !selection->keeps_location[id];
    }
    free(present.items);
    free(wanted.items);
}

static bool is_about_groups(const trf_choice *choice)
{
    return choice->what == TRF_SELECT_GROUP || choice->what == TRF_DROP_GROUP;
}

static const char *name_for(const trf_choice *choice, const trf_function *function)
{
    const char *name = is_about_groups(choice) ? function->group : function->name;
    return name ? name : "";
}

static int compare_names(const void *left, const void *right)
{
    return trf_compare_names(*(const char *const *)left, *(const char *const *)right);
}

/* The names that contain `part`, sorted, each once. */
static name_list list_names(trf_trace *trace, const trf_choice *choice, const char *part)
{
    name_list names = {0};
    for (size_t id = 0; id < trace->defs.functions.count; id++) {
        const char *name = name_for(choice, &trace->defs.functions.items[id]);
        if (*name && strcasestr(name, part))
            TRF_PUSH(&trace->log, names, name);
    }
    TRF_SORT(names, compare_names);
    size_t kept = 0;
    for (size_t i = 0; i < names.count; i++)
        if (!kept || names.items[i] != names.items[kept - 1])
            names.items[kept++] = names.items[i];
    names.count = kept;
    return names;
}

static void refuse_pattern(trf_trace *trace, const trf_choice *choice)
{
    name_list names = list_names(trace, choice, choice->text);
    bool are_similar = names.count > 0;
    if (!are_similar) {
        free(names.items);
        names = list_names(trace, choice, "");
    }
    char shown[(MAX_NAMES_SHOWN + 1) * (SHOWN_NAME_BYTES + 2)] = "none";
    char *end = shown;
    for (size_t i = 0; i < names.count && i < MAX_NAMES_SHOWN; i++) {
        end = stpcpy(end, i ? ", " : "");
        end += trf_make_printable(end, SHOWN_NAME_BYTES, names.items[i], strlen(names.items[i]));
    }
    if (names.count > MAX_NAMES_SHOWN)
        snprintf(end, SHOWN_NAME_BYTES, " and %zu more", names.count - MAX_NAMES_SHOWN);
    trf_fail(&trace->log, "no %s matches \"%s\"; %s: %s",
             is_about_groups(choice) ? "group" : "function", choice->text,
             are_similar ? "these contain it" : "there are", shown);
    free(names.items);
}

static void apply_pattern(trf_selection *selection, const trf_choice *choice, bool keeps)
{
    const trf_definitions *defs = &selection->trace->defs;
    bool matches_any = false;
    for (size_t id = 0; id < defs->functions.count; id++) {
        const char *name = name_for(choice, &defs->functions.items[id]);
        /* Names hold brackets and stars of their own. */
        if (strcmp(choice->text, name) == 0 ||
            fnmatch(choice->text, name, is_about_groups(choice) ? FNM_CASEFOLD : 0) == 0) {
            selection->keeps_function[id] = keeps;
            matches_any = true;
        }
    }
    if (!matches_any)
        refuse_pattern(selection->trace, choice);
    selection->drops_functions = true;
}

static void choose_functions(trf_selection *selection, const trf_choices *choices)
{
    const trf_choice *end = choices->items + choices->count;
    for (const trf_choice *choice = choices->items; choice < end; choice++)
        if (choice->what == TRF_SELECT_FUNCTION || choice->what == TRF_SELECT_GROUP)
            apply_pattern(selection, choice, true);
    if (!selection->drops_functions)
        memset(selection->keeps_function, true, selection->trace->defs.functions.count);
    for (const trf_choice *choice = choices->items; choice < end; choice++)
        if (choice->what == TRF_DROP_FUNCTION || choice->what == TRF_DROP_GROUP)
            apply_pattern(selection, choice, false);
}

static void choose_amount(trf_selection *selection, const trf_choice *choice)
{
    trf_log *log = &selection->trace->log;
    trf_range range;
    if (choice->what == TRF_SELECT_DURATION &&
        !trf_parse_time(trf_span_of(choice->text), &selection->least_duration))
        trf_fail(log, "\"%s\" is not a duration such as 20us or 1.5ms", choice->text);
    if (choice->what == TRF_SELECT_TAGS && !trf_parse_list(log, choice->text, &selection->tags))
        trf_fail(log, "\"%s\" is not a list of tags such as 0-3,8", choice->text);
    if (choice->what == TRF_SELECT_SIZE &&
        !(trf_parse_size_range(choice->text, &range) && TRF_PUSH(log, selection->sizes, range)))
        trf_fail(log,
                 "\"%s\" is not a size or a range of sizes such as 8, 1k:4M or 64k:", choice->text);
}

bool trf_resolve_choices(trf_selection *selection, const trf_choices *choices)
{
    trf_log *log = &selection->trace->log;
    const trf_definitions *defs = &selection->trace->defs;
    selection->keeps_location = TRF_NEW(log, bool, defs->locations.count);
    selection->keeps_function = TRF_NEW(log, bool, defs->functions.count);
    if (!selection->keeps_location || !selection->keeps_function)
        return false;
    memset(selection->keeps_location, true, defs->locations.count);
    choose_locations(selection, choices, TRF_SELECT_RANKS);
    choose_locations(selection, choices, TRF_SELECT_THREADS);
    choose_functions(selection, choices);
    for (size_t i = 0; i < choices->count; i++)
        choose_amount(selection, &choices->items[i]);
    trf_join_ranges(&selection->sizes);
    trf_join_ranges(&selection->tags);
    return !trf_failed(log);
}
