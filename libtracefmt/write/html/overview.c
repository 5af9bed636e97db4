#include "write/html/overview.h"

#include "analysis/activity.h"
#include "transform/selection.h"

static trf_occupation occupation_of(const trf_function *function)
{
    switch (function->role) {
    case TRF_ROLE_MPI:
        return trf_collective_named(function->name) ? TRF_IN_COLLECTIVE : TRF_IN_OTHER_MPI;
    case TRF_ROLE_TRACER:
        return TRF_IN_TRACER;
    case TRF_ROLE_LIFETIME:
        return TRF_IDLE;
    case TRF_ROLE_DEVICE_API:
    case TRF_ROLE_DEVICE_OTHER:
        return TRF_IN_DEVICE_API;
    case TRF_ROLE_KERNEL:
        return TRF_IN_KERNEL;
    default:
        return trf_is_copy(function->role) ? TRF_COPYING : TRF_COMPUTING;
    }
}

static void put_in_row(trf_overview *view, uint32_t id, size_t row)
{
    const trf_definitions *defs = &view->trace->defs;
    const trf_location *location = &defs->locations.items[id];
    bool is_main = location->kind == TRF_THREAD && trf_main_location(defs, location->rank) == id;
    view->places[id] = (trf_overview_place){.row = (uint16_t)row,
                                            .between_calls = is_main ? TRF_COMPUTING : TRF_IDLE};
    if (!view->rows[row].first)
        view->rows[row].first = location;
    view->rows[row].last = location;
    view->row_count = TRF_MAX(view->row_count, row + 1);
}

static void lay_out_rows(trf_overview *view, const uint32_t *order)
{
    const trf_definitions *defs = &view->trace->defs;
    size_t sorts = 1;
    size_t ranks = 0;
    for (uint32_t id = 0; id < defs->locations.count; id++) {
        sorts = defs->locations.items[id].kind == TRF_DEVICE ? 2 : sorts;
        ranks += trf_main_location(defs, trf_rank_of(defs, id)) == id;
    }
    size_t bands = TRF_OVERVIEW_ROWS / sorts;
    size_t ranks_in_band = TRF_MAX((ranks + bands - 1) / bands, 1);
    for (size_t i = 0, rank = 0; i < defs->locations.count; i++) {
        bool is_device = defs->locations.items[order[i]].kind == TRF_DEVICE;
        rank += i && trf_rank_of(defs, order[i]) != trf_rank_of(defs, order[i - 1]);
        put_in_row(view, order[i],
                   defs->locations.count <= TRF_OVERVIEW_ROWS
                       ? i
                       : rank / ranks_in_band + (is_device ? bands : 0));
    }
}

bool trf_overview_start(void *overview, trf_trace *trace)
{
    trf_overview *view = overview;
    const trf_definitions *defs = &trace->defs;
    uint32_t *order = trf_locations_in_order(defs);
    view->trace = trace;
    view->occupations = TRF_NEW(&trace->log, uint8_t, defs->functions.count);
    view->may_skip_init = !trace->selection || !trf_has_window(trace->selection);
    view->traits = TRF_NEW(&trace->log, uint16_t, defs->functions.count);
    view->is_called = TRF_NEW(&trace->log, bool, defs->functions.count);
    view->places = TRF_NEW(&trace->log, trf_overview_place, defs->locations.count);
    if (order && view->occupations && view->traits && view->places &&
        trf_stacks_init(&view->stacks, trace)) {
        for (size_t id = 0; id < defs->functions.count; id++) {
            view->occupations[id] = (uint8_t)occupation_of(&defs->functions.items[id]);
            view->traits[id] = trf_traits_of(&defs->functions.items[id]);
        }
        lay_out_rows(view, order);
    }
    free(order);
    return !trf_failed(&trace->log);
}

void trf_overview_free(trf_overview *overview)
{
    for (size_t row = 0; row < overview->row_count; row++)
        free(overview->rows[row].cells);
    free(overview->occupations);
    free(overview->traits);
    free(overview->is_called);
    free(overview->places);
    trf_stacks_free(&overview->stacks);
}

void trf_overview_restart(void *overview)
{
    trf_trace *trace = ((trf_overview *)overview)->trace;
    trf_overview_free(overview);
    *(trf_overview *)overview = (trf_overview){0};
    trf_overview_start(overview, trace);
}

/* The span is not known before the end, so columns are joined in pairs whenever they run out. */
static void widen_columns(trf_overview *view)
{
    enum { HALF = TRF_OVERVIEW_COLUMNS / 2 };
    view->shift++;
    for (size_t row = 0; row < view->row_count; row++) {
        trf_overview_cell *cells = view->rows[row].cells;
        for (size_t column = 0; cells && column < HALF; column++)
            for (size_t i = 0; i < TRF_IDLE; i++)
                cells[column].time[i] =
                    trf_add_clamped(cells[2 * column].time[i], cells[2 * column + 1].time[i]);
        if (cells)
            memset(cells + HALF, 0, HALF * sizeof *cells);
    }
}

static void fit_columns(trf_overview *view)
{
    while ((view->end - view->start) >> view->shift >= TRF_OVERVIEW_COLUMNS)
        widen_columns(view);
}

/* MPI_Init can take far longer than a short run, and would leave that few pixels. */
static void skip_init(trf_overview *view, const trf_call *init)
{
    view->may_skip_init = false;
    if (init->end - init->frame.start <= (init->end - view->start) / 2)
        return;
    for (size_t row = 0; row < view->row_count; row++) {
        free(view->rows[row].cells);
        view->rows[row].cells = NULL;
        view->rows[row].busy_locations = 0;
    }
    for (size_t id = 0; id < view->trace->defs.locations.count; id++)
        view->places[id].has_worked = false;
    view->skips_init = true;
    view->start = init->end;
    view->shift = 0;
    fit_columns(view);
}

static bool begin_work(trf_overview *view, trf_overview_place *place)
{
    trf_overview_row *row = &view->rows[place->row];
    if (!row->cells)
        row->cells = TRF_NEW(&view->trace->log, trf_overview_cell, TRF_OVERVIEW_COLUMNS);
    place->has_worked = row->cells != NULL;
    row->busy_locations += place->has_worked;
    return place->has_worked;
}

static inline void charge(trf_overview *view, trf_overview_place *place, unsigned occupation,
                          int64_t from, int64_t to)
{
    if (occupation == TRF_IDLE || TRF_MAX(from, view->start) >= to ||
        (!place->has_worked && !begin_work(view, place)))
        return;
    trf_overview_cell *cells = view->rows[place->row].cells;
    to -= view->start;
    for (from = TRF_MAX(from - view->start, 0); from < to;) {
        int64_t last = TRF_MIN(from | ((INT64_C(1) << view->shift) - 1), to - 1);
        int64_t *sum = &cells[from >> view->shift].time[occupation];
        *sum = trf_add_clamped(*sum, last - from + 1);
        from = last + 1;
    }
}

static inline void take_call(trf_overview *view, const trf_event *event)
{
    trf_overview_place *place = &view->places[event->location];
    const trf_frame *top = trf_top(&view->stacks, event->location);
    unsigned around = top ? top->cookie : place->between_calls;
    trf_call call;
    if (place->has_begun)
        charge(view, place, around, view->stacks.of[event->location].time, event->time);
    place->has_begun = true;
    if (event->kind == TRF_LEAVE) {
        if (trf_leave(&view->stacks, event, &call) && view->may_skip_init &&
            view->traits[event->ref] & TRF_IS_INIT)
            skip_init(view, &call);
        return;
    }
    unsigned own = view->occupations[event->ref];
    bool is_within_mpi = around == TRF_IN_COLLECTIVE || around == TRF_IN_OTHER_MPI;
    /* On a device, the program's own ranges only name the work inside them. */
    bool is_annotation = own == TRF_COMPUTING &&
                         view->trace->defs.locations.items[event->location].kind == TRF_DEVICE;
    if (own == TRF_IDLE || is_annotation || (is_within_mpi && own != TRF_IN_TRACER))
        own = around;
    else if (view->traits[event->ref] & TRF_AWAITS_THREADS)
        own = place->between_calls;
    trf_enter(&view->stacks, event, own);
    view->is_called[event->ref] = true;
}

void trf_overview_feed(void *overview, const trf_event *events, size_t count)
{
    trf_overview *view = overview;
    if (trf_failed(&view->trace->log))
        return;
    if (!view->has_events)
        view->start = view->end = events[0].time;
    view->has_events = true;
    for (size_t i = 0; i < count; i++)
        view->end = TRF_MAX(view->end, events[i].time);
    fit_columns(view);
    for (const trf_event *event = events; event < events + count; event++) {
        if (TRF_CALLS >> event->kind & 1)
            take_call(view, event);
        else if (event->kind == TRF_COMMAND && !view->is_called[event->ref])
            charge(view, &view->places[event->location], view->occupations[event->ref],
                   event->time - event->duration, event->time);
    }
}
