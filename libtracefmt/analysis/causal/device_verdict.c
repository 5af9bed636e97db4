/* What the diagnosis says of devices. Times are those of the average device. */
#include "analysis/causal/diagnosis.h"

/* Shares of the devices' work, and of the run, that are worth a sentence. */
static const double notable_copies = 0.2, notable_time = 0.05;

typedef struct {
    double span, busy, kernels, copies, overlap;
    double run;              /* the host's, unless the devices worked for longer */
    uint32_t devices, ranks; /* that have any */
} usage;

static usage mean_usage(const trf_diagnosis *job)
{
    const trf_definitions *defs = &job->history->trace->defs;
    const trf_device_usage *by_device = job->devices->by_device;
    size_t count = defs->locations.count;
    usage mean = {0};
    trf_index ranks = {0};
    for (uint32_t i = 0; i < count; i++)
        if (by_device[i].has_worked)
            trf_index_put(defs->log, &ranks, (trf_key){0, (uint64_t)trf_rank_of(defs, i)},
                          mean.devices++);
    mean.ranks = (uint32_t)TRF_MAX(ranks.count, 1);
    trf_index_free(&ranks);
    for (const trf_device_usage *one = by_device; one < by_device + count; one++) {
        if (!one->has_worked)
            continue;
        mean.span += (double)(one->last - one->first) / mean.devices;
        mean.busy += (double)one->busy / mean.devices;
        mean.kernels += (double)one->kernels / mean.devices;
        mean.copies += (double)one->copies / mean.devices;
        mean.overlap += (double)one->overlap / mean.devices;
    }
    mean.run = fmax(fmax((double)job->efficiency.runtime, mean.span), 1);
    return mean;
}

bool trf_devices_idle_much(const trf_diagnosis *job)
{
    if (!job->devices)
        return false;
    usage mean = mean_usage(job);
    return mean.busy < TRF_ACCEPTABLE * mean.run;
}

/* With the role for a pattern. */
static trf_ledger by_function(const trf_diagnosis *job, const trf_device_sums *sums)
{
    trf_ledger totals = {0};
    for (size_t i = 0; i < sums->list.count; i++) {
        const trf_device_sum *part = &sums->list.items[i];
        trf_sum *sum =
            trf_ledger_at(job->history->log, &totals, TRF_UNKNOWN, part->function, part->role);
        sum->time = trf_add_clamped(sum->time, TRF_MAX(part->time, part->sized_time));
    }
    return totals;
}

typedef struct {
    const char *name; /* of the function with the most time; NULL if none has any */
    double time, total;
} largest;

static void weigh(largest *most, const char *name, int64_t time)
{
    most->total += (double)time;
    if ((double)time > most->time)
        *most = (largest){name, (double)time, most->total};
}

static largest largest_in(const trf_diagnosis *job, const trf_ledger *totals)
{
    largest most = {0};
    for (size_t i = 0; i < totals->sums.count; i++)
        weigh(&most, trf_activity_name(&job->history->activities, totals->sums.items[i].function),
              totals->sums.items[i].time);
    return most;
}

static void say_what_works(const trf_diagnosis *job, const usage *mean)
{
    bool is_timed = !job->history->trace->untimed;
    const char *share =
        trf_table_printf(job->verdict, ", %s of %s", trf_percent(job, mean->busy / mean->run),
                         (double)job->efficiency.runtime >= mean->span ? "the run" : "their span");
    trf_table_remark(job->verdict, "Devices work for %s%s%s (kernels %s, copies %s).",
                     trf_duration(job, mean->busy), mean->devices > 1 ? " each" : "",
                     is_timed ? share : "", trf_duration(job, mean->kernels),
                     trf_duration(job, mean->copies));
    trf_ledger work = by_function(job, &job->devices->sums);
    largest most = largest_in(job, &work);
    trf_ledger_free(&work);
    if (most.name && job->efficiency.runtime)
        trf_table_remark(job->verdict, "The largest part of that, %s, is %s.",
                         trf_percent(job, most.time / most.total), most.name);
    if (is_timed &&
        mean->copies - mean->overlap > fmax(notable_copies * mean->busy, notable_time * mean->run))
        trf_table_remark(job->verdict,
                         "Copies take %s with no kernel running: copy less, or while kernels run.",
                         trf_duration(job, mean->copies - mean->overlap));
}

static void say_what_hosts_do(const trf_diagnosis *job, const usage *mean)
{
    trf_ledger waits = by_function(job, &job->devices->waits);
    largest blocked = largest_in(job, &waits);
    if (blocked.total / mean->ranks > notable_time * mean->run)
        trf_table_remark(job->verdict, "Hosts wait for them for %s, most of all in %s.",
                         trf_duration(job, blocked.total / mean->ranks), blocked.name);
    trf_ledger own = trf_ledger_grouped(job->history->log, trf_activity_totals(job->results), true);
    largest most = {0};
    for (size_t i = 0; i < own.sums.count; i++) {
        uint32_t function = own.sums.items[i].function;
        const trf_function *known = trf_function_at(job->history->trace, function);
        if (!(job->history->activities.traits[function] & TRF_IS_INIT) &&
            !(known && trf_may_block(known)))
            weigh(&most, trf_activity_name(&job->history->activities, function),
                  own.sums.items[i].time);
    }
    double time = most.time / TRF_MAX(job->history->participants, 1);
    if (trf_devices_idle_much(job) && job->is_parallel && time > notable_time * mean->run)
        trf_table_remark(job->verdict, "Hosts otherwise spend most time in %s (%s).", most.name,
                         trf_duration(job, time));
    trf_ledger_free(&own);
    trf_ledger_free(&waits);
}

void trf_judge_devices(const trf_diagnosis *job)
{
    usage mean = mean_usage(job);
    say_what_works(job, &mean);
    if (job->history->trace->untimed) {
        trf_table_remark(job->verdict, "It has no timestamps, so idle time is unknown.");
        return;
    }
    if (trf_devices_idle_much(job) && mean.run > mean.span)
        trf_table_remark(
            job->verdict, "They idle for %s between pieces of work, and %s before and after.",
            trf_duration(job, mean.span - mean.busy), trf_duration(job, mean.run - mean.span));
    if (job->efficiency.runtime)
        say_what_hosts_do(job, &mean);
    trf_table_remark(job->verdict, "trreport --deviceprofile shows more.");
}

void trf_list_device_work(const trf_diagnosis *job)
{
    trf_ledger work = by_function(job, &job->devices->sums);
    usage mean = mean_usage(job);
    double total = fmax(largest_in(job, &work).total, 1);
    for (size_t i = 0; i < work.sums.count; i++) {
        const trf_sum *sum = &work.sums.items[i];
        if ((double)sum->time >= TRF_NOTABLE * total)
            trf_table_add_row(
                job->findings,
                (trf_cell[]){
                    TRF_TEXT_CELL(trf_role_name((trf_role)sum->pattern)),
                    TRF_INTEGER_CELL(sum->time / mean.ranks),
                    TRF_REAL_CELL((double)sum->time / total), trf_known_cell(TRF_UNKNOWN),
                    TRF_TEXT_CELL(trf_activity_name(&job->history->activities, sum->function)),
                    TRF_TEXT_CELL("trreport --deviceprofile")});
    }
    trf_ledger_free(&work);
}
