/* What an analysis provides. All that are asked for share one pass over the trace. */
#ifndef TRF_ANALYSIS_ANALYSIS_H
#define TRF_ANALYSIS_ANALYSIS_H

#include "base/wire.h"
#include "model/trace.h"
#include "table/table.h"

typedef struct trf_request trf_request;
typedef struct trf_observer trf_observer;

typedef struct {
    trf_needs needs;
    /* It applies trace->selection to messages or collectives; see transform/selection.h. */
    bool selects_by_itself;
    bool durations_suffice; /* it shows no points in time if the trace is untimed */
    bool ignores_start;     /* it never looks at trace->start */
    /* Gets the requests for all its reports, so that they share their work. NULL on failure. */
    void *(*create)(trf_trace *trace, const trf_request *requests, size_t count);
    /* Must ignore kinds that it did not ask for. */
    void (*feed)(void *state, const trf_event *events, size_t count);
    /* Under TRF_ORDER_LOCATION each thread has a state of its own and feeds it whole strands. This
     * then adds `other` to `state`, with a result that does not depend on who had which. */
    void (*absorb)(void *state, void *other);
    /* Adds the tables of one request. Called for each in turn, after the last event. */
    void (*finish)(void *state, const trf_request *request, trf_report *report);
    void (*destroy)(void *state);

    /* For a team, whose members each fold a share and absorb each other's states. */

    /* Carries all that `absorb` takes from `other`; the receiving state is new. NULL if the
     * analysis cannot run in a team. */
    void (*carry)(void *state, trf_wire *wire);
    /* Ends a member's own work, before it carries or absorbs. May be NULL. */
    void (*settle)(void *state);
    /* If events of different strands must meet: the rank whose member is to be fed this one, or
     * TRF_UNKNOWN if none needs it. Otherwise NULL. */
    int32_t (*home)(const void *state, const trf_event *event);
} trf_analysis;

/* A report that users can ask for by name. */
typedef struct {
    trf_report_description about;
    const trf_analysis *analysis;
    const char *const *groupings; /* what --by may be, the default first; ends with NULL. Or NULL */
    bool durations_suffice;       /* even if not for the other reports of its analysis */
} trf_report_type;

struct trf_request {
    const trf_report_type *type;
    size_t grouping;              /* index into its groupings */
    const trf_observer *observer; /* of the pass, or NULL */
};

struct trf_report {
    trf_trace *trace;
    TRF_VECTOR(trf_table *) tables;
};

/* Sees the events of a report's pass, in time order. */
struct trf_observer {
    uint32_t kinds;
    bool durations_suffice;
    bool (*start)(void *context, trf_trace *trace); /* once the trace is open */
    void (*feed)(void *context, const trf_event *events, size_t count);
    /* If set, the causal analysis feeds it instead, on the clocks that its reports use: in order on
     * each timeline only, and from the first event again after each call of this. */
    void (*restart)(void *context);
    void *context;
};

/* As trf_report_run, for code that builds on the tables. Reports that need timestamps are left out
 * if the trace has none. `observer` may be NULL. */
trf_report *trf_report_gather(trf_trace *trace, const char *const *names,
                              const trf_observer *observer);

/* NULL on failure, which trf_table_add_row tolerates. */
trf_table *trf_report_add_table(trf_report *report, const char *name, const char *title,
                                const trf_column *columns);
/* Takes over a table, which may be NULL. */
trf_table *trf_report_keep(trf_report *report, trf_table *table);

/* Ends with NULL. */
extern const trf_report_type *const trf_report_types[];

#endif
