#include "analysis/latency.h"

#include <gsl/gsl_fit.h>

#include "transform/selection.h"

/* Many tracers count in microseconds, so a shorter time is not known any better than this. */
enum { FINEST_TIME = 1000 };
enum { LEAST_POINTS = 3 };

static const char *const link_names[] = {[TRF_WITHIN_NODE] = "within a node",
                                         [TRF_BETWEEN_NODES] = "between nodes",
                                         [TRF_UNKNOWN_LINK] = "unknown"};

typedef struct {
    uint64_t messages;
    size_t count;
    double bytes[TRF_SIZE_CLASSES], times[TRF_SIZE_CLASSES], weights[TRF_SIZE_CLASSES];
    bool has_backward;
} points;

typedef struct {
    double latency, time_per_byte, worst_error;
} line;

static void add_sample(trf_size_sample *sum, trf_size_sample part)
{
    if (part.count && (!sum->count || part.time < sum->time ||
                       (part.time == sum->time && part.bytes > sum->bytes))) {
        sum->bytes = part.bytes;
        sum->time = part.time;
    }
    sum->count += part.count;
}

void trf_latency_add(trf_latency *latency, const trf_trace *trace, const trf_event *send,
                     int64_t time)
{
    int32_t sender = trf_rank_of(&trace->defs, send->location);
    if (send->value < 0 || sender == send->peer)
        return;
    const char *from = trf_node_of_any_rank(trace, sender);
    const char *to = trf_node_of_any_rank(trace, send->peer);
    trf_link link = !from || !to ? TRF_UNKNOWN_LINK
                    : from == to ? TRF_WITHIN_NODE
                                 : TRF_BETWEEN_NODES;
    add_sample(&latency->samples[link][trf_size_class(send->value)],
               (trf_size_sample){1, send->value, time});
}

void trf_latency_absorb(trf_latency *latency, const trf_latency *other)
{
    for (size_t link = 0; link < TRF_LINK_COUNT; link++)
        for (size_t size = 0; size < TRF_SIZE_CLASSES; size++)
            add_sample(&latency->samples[link][size], other->samples[link][size]);
}

/* Sizes span powers of ten, so the weights make each point's relative error count alike. */
static points points_of(const trf_size_sample *samples)
{
    points found = {0};
    for (const trf_size_sample *sample = samples; sample < samples + TRF_SIZE_CLASSES; sample++) {
        if (!sample->count)
            continue;
        double scale = (double)TRF_MAX(sample->time, FINEST_TIME);
        found.messages += sample->count;
        found.has_backward |= sample->time < 0;
        found.bytes[found.count] = (double)sample->bytes;
        found.times[found.count] = (double)sample->time;
        found.weights[found.count++] = 1 / (scale * scale);
    }
    return found;
}

/* True if most points lie near the line. Any two would, so it takes three. */
static bool measure_errors(const points *data, line *fit)
{
    size_t near = 0;
    for (size_t i = 0; i < data->count; i++) {
        double error = fit->latency + fit->time_per_byte * data->bytes[i] - data->times[i];
        error = fabs(error) * sqrt(data->weights[i]);
        fit->worst_error = fmax(fit->worst_error, error);
        near += error < 0.5;
    }
    return near >= LEAST_POINTS && 2 * near > data->count;
}

/* NULL if there is a fit. gsl_fit_wlinear never calls GSL's error handler, so it cannot abort. */
static const char *fit_line(const points *data, line *fit)
{
    if (data->has_backward)
        return "some messages arrive before they are sent; trmerge --sync repairs the clocks";
    if (data->count < LEAST_POINTS)
        return "it needs messages of at least three size classes";
    double unused[4];
    gsl_fit_wlinear(data->bytes, 1, data->weights, 1, data->times, 1, data->count, &fit->latency,
                    &fit->time_per_byte, &unused[0], &unused[1], &unused[2], &unused[3]);
    bool is_sound = measure_errors(data, fit) && fit->time_per_byte > 0 &&
                    fit->latency > -FINEST_TIME && fit->latency < (double)TRF_TIME_LIMIT;
    return is_sound ? NULL : "the times do not follow the sizes, so waiting outweighs the transfer";
}

static void add_link(trf_table *table, const char *name, const points *data)
{
    line fit = {0};
    const char *obstacle = fit_line(data, &fit);
    if (obstacle)
        trf_note(table->log, "no latency and bandwidth for the link \"%s\": %s", name, obstacle);
    trf_table_add_row(
        table,
        (trf_cell[]){TRF_TEXT_CELL(name), TRF_INTEGER_CELL(data->messages),
                     TRF_INTEGER_CELL(data->count),
                     TRF_INTEGER_CELL(obstacle ? TRF_NO_INTEGER : llround(fmax(fit.latency, 0))),
                     TRF_INTEGER_CELL(obstacle ? TRF_NO_INTEGER
                                               : llround(fmin(1e9 / fit.time_per_byte, 9e18))),
                     TRF_REAL_CELL(obstacle ? NAN : fit.worst_error)});
}

void trf_add_latency_table(const trf_latency *latency, trf_report *report)
{
    static const trf_column columns[] = {{"link", TRF_COLUMN_TEXT},
                                         {"count", TRF_COLUMN_COUNT},
                                         {"size_classes", TRF_COLUMN_COUNT},
                                         {"latency_s", TRF_COLUMN_TIME},
                                         {"bytes_per_second", TRF_COLUMN_BYTES},
                                         {"worst_error", TRF_COLUMN_SHARE},
                                         {0}};
    trf_table *table = trf_report_add_table(
        report, "latency", "Latency and bandwidth, from the fastest message of each size class",
        columns);
    for (size_t link = 0; table && link < TRF_LINK_COUNT; link++) {
        points data = points_of(latency->samples[link]);
        if (data.count)
            add_link(table, link_names[link], &data);
    }
}
