/* The end of a job that did not finish. */
#include "analysis/check/inspection.h"
#include "replay/collective_flow.h"
#include "transform/selection.h"

typedef enum { FINISHED, OUTSIDE_CALLS, IN_OWN_CODE, IN_MPI } activity;

typedef struct {
    int32_t rank;
    uint32_t location;
    activity activity;
    uint32_t function, caller; /* or TRF_NONE */
    uint32_t after;            /* the last MPI call before its own code, or TRF_NONE */
    int64_t since;
    uint64_t collectives; /* begun, if it is in one */
    int32_t awaits;       /* a rank that is sure to hold it up, or TRF_UNKNOWN */
} place;

typedef struct {
    const trf_inspection *inspection;
    trf_findings *findings;
    const trf_definitions *defs;
    place *by_rank;
    place *sorted; /* of the ranks that have events, with those in the same call together */
    size_t count;
    int32_t *ranks;     /* room for a list */
    bool has_one_world; /* every collective of several ranks is world-wide */
} ending;

static const char *name_of(const ending *end, uint32_t function)
{
    return end->defs->functions.items[function].name;
}

/* The outermost MPI call, since tracers nest their own in it; else the innermost call. */
static place place_on(const ending *end, uint32_t location)
{
    const trf_stack *stack = &end->inspection->stacks.of[location];
    place here = {.rank = trf_rank_of(end->defs, location),
                  .location = location,
                  .activity = OUTSIDE_CALLS,
                  .function = TRF_NONE,
                  .caller = TRF_NONE,
                  .after = TRF_NONE,
                  .awaits = TRF_UNKNOWN};
    for (size_t i = 0; i < stack->frames.count && here.activity != IN_MPI; i++) {
        const trf_frame *frame = &stack->frames.items[i];
        trf_role role = end->defs->functions.items[frame->function].role;
        if (role == TRF_ROLE_TRACER)
            continue;
        here.activity = role == TRF_ROLE_MPI ? IN_MPI : IN_OWN_CODE;
        here.caller = here.function;
        here.function = frame->function;
        here.since = frame->start;
    }
    return here;
}

static place place_of_rank(const ending *end, place here)
{
    const trf_rank_record *record = &end->inspection->ranks.items[here.rank];
    if (record->has_finalized && here.activity != IN_MPI) {
        here.activity = FINISHED;
        here.function = here.caller = TRF_NONE;
    } else if (here.activity != IN_MPI) {
        here.after = record->last_mpi_call;
    } else if (trf_collective_named(name_of(end, here.function)) != TRF_OTHER_COLLECTIVE) {
        here.collectives = record->collectives;
    }
    if (here.activity != IN_MPI)
        here.since = record->last_time;
    return here;
}

/* A rank is where its main thread is, unless another is in MPI. True if any is unfinished. */
static bool locate_ranks(ending *end)
{
    const trf_definitions *defs = end->defs;
    bool is_cut = trf_log_status(defs->log) == TRF_DAMAGED;
    bool is_part = trf_is_selected_part(defs);
    bool is_unfinished = false;
    for (size_t rank = 0; rank < defs->ranks.count; rank++)
        end->by_rank[rank] = defs->ranks.items[rank] == TRF_NONE
                                 ? (place){.location = TRF_NONE, .awaits = TRF_UNKNOWN}
                                 : place_on(end, defs->ranks.items[rank]);
    for (uint32_t location = 0; location < defs->locations.count; location++) {
        place here = place_on(end, location);
        if (here.activity == IN_MPI && end->by_rank[here.rank].activity != IN_MPI)
            end->by_rank[here.rank] = here;
    }
    for (size_t rank = 0; rank < defs->ranks.count; rank++) {
        const trf_rank_record *record = &end->inspection->ranks.items[rank];
        if (!record->has_events)
            continue;
        place here = end->by_rank[rank] = place_of_rank(end, end->by_rank[rank]);
        end->sorted[end->count++] = here;
        /* A tracer that catches a signal or an exit leaves whole files, even without open calls. */
        bool owes_finalize = record->has_initialized && !record->is_paused && !is_part;
        is_unfinished |= !record->has_finalized && (owes_finalize || here.activity == IN_MPI ||
                                                    (is_cut && here.activity == IN_OWN_CODE));
    }
    return is_unfinished;
}

static int compare_calls(const place *a, const place *b)
{
    if (a->activity != b->activity)
        return TRF_COMPARE(b->activity, a->activity);
    return a->function != b->function ? TRF_COMPARE(a->function, b->function)
                                      : TRF_COMPARE(a->after, b->after);
}

static int compare_places(const void *left, const void *right)
{
    int order = compare_calls(left, right);
    return order ? order : TRF_COMPARE(((const place *)left)->rank, ((const place *)right)->rank);
}

static const char *name_group(const ending *end, const place *group, size_t count)
{
    for (size_t i = 0; i < count; i++)
        end->ranks[i] = group[i].rank;
    return trf_name_ranks(end->findings, end->ranks, count);
}

static void add_group(const ending *end, const place *group, size_t count)
{
    static const char *const phrases[] = {[FINISHED] = "past MPI_Finalize",
                                          [OUTSIDE_CALLS] = "outside any call",
                                          [IN_OWN_CODE] = "in ",
                                          [IN_MPI] = "in "};
    uint32_t caller = group->caller;
    int64_t since = group->since;
    for (size_t i = 0; i < count; i++) {
        caller = group[i].caller == caller ? caller : TRF_NONE;
        since = TRF_MAX(since, group[i].since);
    }
    const char *text = trf_finding_text(
        end->findings, "%s: %s%s%s%s%s%s, %s %s", name_group(end, group, count),
        phrases[group->activity], group->function == TRF_NONE ? "" : name_of(end, group->function),
        caller == TRF_NONE ? "" : ", called from ", caller == TRF_NONE ? "" : name_of(end, caller),
        group->after == TRF_NONE ? "" : ", after ",
        group->after == TRF_NONE ? "" : name_of(end, group->after),
        group->activity == IN_MPI ? "since" : "at",
        trf_show_time(since - end->inspection->trace->start).text);
    trf_add_finding(end->findings, TRF_FOUND_LAST_PLACE, group->location, since, count, text);
}

static void add_wait(const ending *end, const place *first, size_t count, const char *text)
{
    trf_add_finding(end->findings, TRF_FOUND_WAITING, first->location, first->since, count, text);
}

/* A collective's communicator is recorded only when it ends. */
static void explain_collective(const ending *end, const place *group, size_t count)
{
    uint64_t most = 0;
    size_t absent = 0;
    for (size_t i = 0; i < count; i++)
        most = TRF_MAX(most, group[i].collectives);
    const char *waiting = name_group(end, group, count);
    for (int32_t rank = 0; rank < (int32_t)end->defs->ranks.count; rank++) {
        const trf_rank_record *record = &end->inspection->ranks.items[rank];
        if (record->has_events && (end->has_one_world ? record->collectives < most
                                                      : compare_calls(group, &end->by_rank[rank])))
            end->ranks[absent++] = rank;
    }
    if (absent)
        add_wait(end, group, count,
                 trf_finding_text(end->findings, "%s in %s: for %s, not there yet%s", waiting,
                                  name_of(end, group->function),
                                  trf_name_ranks(end->findings, end->ranks, absent),
                                  end->has_one_world ? "" : ", as far as they are members"));
}

static bool is_among(const char *name, const char *const *prefixes)
{
    while (*prefixes && !trf_starts_with(name, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

/* A receive's source is recorded only when it ends. Returns false if nothing tells of it. */
static bool explain_message(const ending *end, const place *here)
{
    static const char *const sending[] = {"MPI_Send", "MPI_Ssend", "MPI_Rsend", NULL};
    const char *call = name_of(end, here->function);
    const trf_rank_record *record = &end->inspection->ranks.items[here->rank];
    const trf_event *out = &record->unreceived;
    const trf_event *in = &record->uncollected;
    bool is_sending = out->kind && is_among(call, sending) && out->time >= here->since;
    if (is_sending && !trf_starts_with(call, "MPI_Sendrecv"))
        end->by_rank[here->rank].awaits = out->peer;
    if (is_sending || (out->kind && trf_starts_with(call, "MPI_Wait")))
        add_wait(end, here, 1,
                 trf_finding_text(end->findings,
                                  "rank %d in %s: %sfor rank %d to receive its message with tag %d",
                                  here->rank, call, is_sending ? "" : "perhaps ", out->peer,
                                  out->tag));
    else if (in->kind)
        add_wait(end, here, 1,
                 trf_finding_text(end->findings,
                                  "rank %d in %s: a message from rank %d with tag %d is under way "
                                  "to it; it may expect another source or tag",
                                  here->rank, call, trf_rank_of(end->defs, in->location), in->tag));
    else
        return false;
    return true;
}

/* Reorders the group. */
static void explain_waits(const ending *end, place *group, size_t count)
{
    static const char *const blocking[] = {"MPI_Send", "MPI_Ssend", "MPI_Rsend",  "MPI_Recv",
                                           "MPI_Wait", "MPI_Probe", "MPI_Mprobe", NULL};
    const char *call = name_of(end, group->function);
    size_t silent = 0;
    if (trf_collective_named(call) != TRF_OTHER_COLLECTIVE)
        explain_collective(end, group, count);
    for (size_t i = 0; i < count && is_among(call, blocking); i++)
        if (!explain_message(end, &group[i]))
            group[silent++] = group[i];
    if (silent && !strstr(call, "send") && strcmp(call, "MPI_Send") != 0)
        add_wait(end, group, silent,
                 trf_finding_text(end->findings,
                                  "%s in %s: no recorded message is under way, and the trace does "
                                  "not say from whom one is expected",
                                  name_group(end, group, silent), call));
}

static int compare_ranks(const void *left, const void *right)
{
    return TRF_COMPARE(*(const int32_t *)left, *(const int32_t *)right);
}

/* Follows each chain of sends, and forgets it so that none is followed twice. */
static void find_deadlocks(const ending *end)
{
    for (int32_t start = 0; start < (int32_t)end->defs->ranks.count; start++) {
        size_t length = 0;
        int32_t at = start;
        while ((size_t)at < end->defs->ranks.count && end->by_rank[at].awaits != TRF_UNKNOWN) {
            place *here = &end->by_rank[at];
            end->ranks[length++] = at;
            at = here->awaits;
            here->awaits = TRF_UNKNOWN;
        }
        size_t tail = 0;
        while (tail < length && end->ranks[tail] != at)
            tail++;
        if (tail == length)
            continue;
        qsort(end->ranks + tail, length - tail, sizeof *end->ranks, compare_ranks);
        const place *first = &end->by_rank[end->ranks[tail]];
        trf_add_finding(
            end->findings, TRF_FOUND_DEADLOCK, first->location, first->since, length - tail,
            trf_finding_text(end->findings, "%s: each is in a send that another is to receive",
                             trf_name_ranks(end->findings, end->ranks + tail, length - tail)));
    }
}

static void describe_ending(const ending *end)
{
    int64_t last = end->inspection->trace->start;
    size_t unfinished = 0;
    for (size_t i = 0; i < end->count; i++) {
        last = TRF_MAX(last, end->inspection->ranks.items[end->sorted[i].rank].last_time);
        unfinished += end->sorted[i].activity != FINISHED;
    }
    bool is_cut = trf_log_status(end->defs->log) == TRF_DAMAGED;
    trf_add_finding(end->findings, TRF_FOUND_UNFINISHED_JOB, TRF_NONE, last, unfinished,
                    trf_finding_text(end->findings, "at %s, %zu of %zu rank%s had not finished%s",
                                     trf_show_time(last - end->inspection->trace->start).text,
                                     unfinished, end->count, trf_plural(end->count),
                                     is_cut ? "; what the tracer had not written is lost, so they "
                                              "may have got further than shown"
                                            : ""));
    qsort(end->sorted, end->count, sizeof *end->sorted, compare_places);
    for (size_t first = 0, next = 0; first < end->count; first = next) {
        while (next < end->count && !compare_calls(&end->sorted[first], &end->sorted[next]))
            next++;
        add_group(end, &end->sorted[first], next - first);
        if (end->sorted[first].activity == IN_MPI)
            explain_waits(end, &end->sorted[first], next - first);
    }
    /* In a cut trace, the receives may be among what was lost. */
    if (!is_cut)
        find_deadlocks(end);
}

bool trf_find_last_places(const trf_inspection *inspection, trf_findings *findings)
{
    const trf_definitions *defs = &inspection->trace->defs;
    ending end = {.inspection = inspection,
                  .findings = findings,
                  .defs = defs,
                  .by_rank = TRF_NEW(defs->log, place, defs->ranks.count),
                  .sorted = TRF_NEW(defs->log, place, defs->ranks.count),
                  .ranks = TRF_NEW(defs->log, int32_t, defs->ranks.count),
                  .has_one_world = !trf_creates_communicators(defs)};
    for (size_t i = 0; i < defs->communicators.count; i++)
        end.has_one_world &= defs->communicators.items[i].size <= 1 ||
                             defs->communicators.items[i].size >= defs->ranks.count;
    bool is_unfinished = end.by_rank && end.sorted && end.ranks && locate_ranks(&end);
    if (is_unfinished)
        describe_ending(&end);
    free(end.by_rank);
    free(end.sorted);
    free(end.ranks);
    return is_unfinished;
}
