/* From the names of reports to the analyses that make them. */
#include <strings.h>

#include "analysis/pass.h"
#include "pipeline/team.h"

trf_running_analysis *trf_running_for(trf_pass *job, const trf_request *request)
{
    size_t i = 0;
    while (i < job->running_count && job->running[i].analysis != request->type->analysis)
        i++;
    if (i == job->running_count)
        job->running[job->running_count++].analysis = request->type->analysis;
    return &job->running[i];
}

static bool choose_grouping(trf_request *request, const char *by)
{
    for (size_t i = 0; by && request->type->groupings && request->type->groupings[i]; i++) {
        if (strcasecmp(request->type->groupings[i], by) == 0) {
            request->grouping = i;
            return true;
        }
    }
    return false;
}

static bool refuse_grouping(trf_log *log, const trf_report_type *type, const char *by)
{
    char offered[256] = "";
    for (const char *const *name = type->groupings; name && *name; name++)
        trf_append_word(offered, sizeof offered, *name);
    return trf_fail(log, "%s cannot be grouped by \"%s\"%s%s", type->about.name, by,
                    *offered ? "; it can by " : "", offered);
}

static bool is_requested(const trf_pass *job, const trf_report_type *type)
{
    for (size_t i = 0; i < job->request_count; i++)
        if (job->requests[i].type == type)
            return true;
    return false;
}

static bool refuse_team(trf_log *log, const trf_report_type *refused)
{
    char offered[512] = "";
    for (const trf_report_type *const *type = trf_report_types; *type; type++)
        if ((*type)->analysis->carry && (*type)->about.summary)
            trf_append_word(offered, sizeof offered, (*type)->about.name);
    return trf_fail(log, "%s cannot run in several processes yet, so use trreport; these can: %s",
                    refused->about.name, offered);
}

bool trf_plan_pass(trf_pass *job, const char *const *names, const char *by)
{
    trf_log *log = &job->trace->log;
    bool regrouped = !by;
    for (; *names && job->request_count < TRF_MAX_REQUESTS; names++) {
        const trf_report_type *const *type = trf_report_types;
        while (*type && strcmp((*type)->about.name, *names) != 0)
            type++;
        if (!*type)
            return trf_fail(log, "no report is called \"%s\"", *names);
        if (job->trace->team && !(*type)->analysis->carry)
            return refuse_team(log, *type);
        if (is_requested(job, *type))
            continue;
        trf_request request = {.type = *type, .observer = job->observer};
        regrouped |= choose_grouping(&request, by);
        const size_t choice[] = {(size_t)(type - trf_report_types), request.grouping};
        trf_add_to_fingerprint(job->trace, choice, sizeof choice);
        trf_running_analysis *running = trf_running_for(job, &request);
        running->requests[running->request_count++] = job->requests[job->request_count++] = request;
    }
    if (!job->request_count)
        return trf_fail(log, "no report was asked for");
    return regrouped || refuse_grouping(log, job->requests[0].type, by);
}
