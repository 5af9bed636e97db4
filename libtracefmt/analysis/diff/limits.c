/* Whether a figure or a function got worse by more than it may. */
#include <stdio.h>

#include "analysis/diff/runs.h"
#include "transform/ranges.h"

enum { DEFAULT_NOISE_FLOOR = 1000000 };

static bool parse_limit(trf_limits *limits, trf_trace *trace, const char *text)
{
    const char *equals = strrchr(text, '='); /* the last, as in operator==10% */
    const char *number = equals ? equals + 1 : text;
    trf_span name =
        equals ? trf_trim((trf_span){text, (size_t)(equals - text)}) : trf_span_of("runtime_s");
    const char *digits =
        trf_ends_with(number, "%")
            ? trf_intern(&trace->defs, trf_trim((trf_span){number, strlen(number) - 1}))
            : "";
    double percent = 0;
    if (!trf_parse_real(digits, &percent) || !isfinite(percent) || percent < 0)
        return trf_fail(&trace->log, "\"%s\" is not a limit such as 10%% or MPI_Allreduce=2.5%%",
                        text);
    return TRF_PUSH(&trace->log, limits->list,
                    (trf_limit){trf_intern(&trace->defs, name), percent / 100});
}

bool trf_limits_parse(trf_limits *limits, trf_trace *trace, const trf_diff_options *options)
{
    *limits = (trf_limits){.noise_floor = DEFAULT_NOISE_FLOOR};
    if (options->noise_floor &&
        !trf_parse_time(trf_span_of(options->noise_floor), &limits->noise_floor))
        return trf_fail(&trace->log, "the noise floor \"%s\" is not a time such as 50ms or 2s",
                        options->noise_floor);
    for (const char *const *text = options->limits; text && *text; text++)
        if (!parse_limit(limits, trace, *text))
            return false;
    return true;
}

typedef struct {
    double before, after; /* seconds, a share or a count */
    double growth;        /* of what is bad: for an efficiency, its fall */
    bool is_noise;
} worsening;

static double in_units(int64_t amount, double unit)
{
    return amount == TRF_NO_INTEGER ? NAN : (double)amount / unit;
}

static worsening measure(const trf_runs *runs, const trf_figure *figure, int64_t noise)
{
    const trf_reading *readings = figure->readings;
    if (figure->subject == TRF_OF_EFFICIENCY) {
        const trf_figure *runtime = trf_find_figure(runs, TRF_OF_TIME, "runtime_s");
        double fall = readings[0].share - readings[1].share;
        return (worsening){readings[0].share, readings[1].share,
                           fall == 0 ? 0 : fall / readings[0].share,
                           fall * (double)runtime->readings[1].amount <= (double)noise};
    }
    bool is_function = figure->subject == TRF_OF_FUNCTION;
    bool is_time = figure->subject != TRF_OF_VOLUME;
    int64_t before = is_function ? readings[0].inclusive : readings[0].amount;
    int64_t after = is_function ? readings[1].inclusive : readings[1].amount;
    return (worsening){in_units(before, is_time ? 1e9 : 1), in_units(after, is_time ? 1e9 : 1),
                       trf_growth(before, after),
                       is_time && after <= trf_add_clamped(before, noise)};
}

static void check(const trf_runs *runs, trf_table *table, const trf_figure *figure, double limit,
                  int64_t noise)
{
    worsening found = measure(runs, figure, noise);
    if (isnan(found.before) || isnan(found.after))
        trf_fail(table->log, "%s: the trace does not tell %s, so its limit cannot be checked",
                 runs->facts[!isnan(found.before)].name, figure->name);
    const char *verdict = !(found.growth > limit) ? "ok" : found.is_noise ? "noise" : "exceeded";
    trf_column_type unit = figure->subject == TRF_OF_EFFICIENCY ? TRF_COLUMN_SHARE
                           : figure->subject == TRF_OF_VOLUME   ? TRF_COLUMN_COUNT
                                                                : TRF_COLUMN_TIME;
    trf_table_add_figure(table, unit,
                         (trf_cell[]){TRF_TEXT_CELL(figure->name), TRF_REAL_CELL(found.before),
                                      TRF_REAL_CELL(found.after), TRF_REAL_CELL(found.growth),
                                      TRF_REAL_CELL(limit), TRF_TEXT_CELL(verdict)});
}

static void refuse_name(const trf_runs *runs, const char *name)
{
    char offered[1024] = "";
    size_t used = 0;
    for (size_t i = 0; i < runs->figures.count && used < sizeof offered - 100; i++)
        if (runs->figures.items[i].subject <= TRF_OF_FUNCTION)
            used += (size_t)snprintf(offered + used, sizeof offered - used, "%s%.80s",
                                     used ? ", " : "", runs->figures.items[i].name);
    trf_fail(&runs->trace->log, "neither run has a figure or function \"%s\"; there are: %s%s",
             name, offered, used < sizeof offered - 100 ? "" : ", ...");
}

/* A function may have the name of a figure. Then both are checked, so that neither slips by. */
static void check_named(const trf_runs *runs, trf_table *table, const trf_limit *limit,
                        int64_t noise)
{
    const char *name = limit->name;
    size_t rows = trf_table_rows(table);
    const trf_figure *figure;
    for (trf_subject subject = TRF_OF_TIME; subject <= TRF_OF_FUNCTION; subject++)
        if ((figure = trf_find_figure(runs, subject, name)))
            check(runs, table, figure, limit->growth, noise);
    if (trf_table_rows(table) > rows)
        return;
    figure = trf_find_figure(runs, TRF_OF_TIME, trf_table_printf(table, "%s_s", name));
    if (figure)
        check(runs, table, figure, limit->growth, noise);
    else
        refuse_name(runs, name);
}

void trf_add_limits(const trf_runs *runs, const trf_limits *limits, trf_report *report)
{
    static const trf_column columns[] = {{"figure", TRF_COLUMN_TEXT},
                                         {"before", TRF_COLUMN_REAL},
                                         {"after", TRF_COLUMN_REAL},
                                         {"worse_by", TRF_COLUMN_SHARE},
                                         {"limit", TRF_COLUMN_SHARE},
                                         {"verdict", TRF_COLUMN_TEXT},
                                         {0}};
    trf_table *table = trf_report_add_table(report, "limits", "Limits", columns);
    for (size_t i = 0; table && i < limits->list.count && !trf_failed(table->log); i++)
        check_named(runs, table, &limits->list.items[i], limits->noise_floor);
    trf_table_remark(table, "The noise floor is %s: a change within it passes.",
                     trf_show_time(limits->noise_floor).text);
}

bool trf_limit_exceeded(const trf_report *report)
{
    const trf_cell *verdict;
    for (size_t row = 0;
         (verdict = trf_table_cell(trf_report_table(report, "limits"), row, "verdict")); row++)
        if (strcmp(verdict->text, "exceeded") == 0)
            return true;
    return false;
}
