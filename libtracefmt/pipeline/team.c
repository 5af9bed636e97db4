#include "pipeline/team.h"

bool trf_team_can_read(trf_trace *trace)
{
    const char *culprit = trace->paths.count ? NULL : "standard input";
    for (size_t i = 0; i < trace->paths.count && !culprit; i++) {
        const char *path = trace->paths.items[i];
        struct stat file;
        if (strcmp(path, "-") == 0)
            culprit = "standard input";
        else if (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))
            culprit = path;
    }
    return !culprit ||
           trf_fail(&trace->log, "%s: cannot be read by several processes; name the trace's files",
                    culprit);
}

void trf_add_to_fingerprint(trf_trace *trace, const void *bytes, size_t size)
{
    trf_key both[] = {trace->fingerprint, trf_key_of(bytes, size)};
    trace->fingerprint = trf_key_of(both, sizeof both);
}

/* Results refer to definitions by id, so all members must have made the same. */
static void take_fingerprint(trf_trace *trace)
{
    const trf_definitions *defs = &trace->defs;
    const uint64_t amounts[] = {trace->strands.count,  defs->locations.count,
                                defs->functions.count, defs->communicators.count,
                                defs->ranks.count,     (uint64_t)trace->start,
                                trace->is_divided};
    trf_add_to_fingerprint(trace, TRF_VERSION, sizeof TRF_VERSION);
    trf_add_to_fingerprint(trace, amounts, sizeof amounts);
    for (size_t i = 0; i < defs->functions.count; i++)
        trf_add_to_fingerprint(trace, defs->functions.items[i].name,
                               strlen(defs->functions.items[i].name));
}

/* Neighbours stay together and in order, so events of equal times meet as in one process. */
void trf_keep_own_strands(trf_trace *trace, bool may_divide)
{
    const trf_team *team = trace->team;
    trf_strands *strands = &trace->strands;
    trace->is_divided = may_divide && strands->count > 1;
    take_fingerprint(trace);
    if (!trace->is_divided && team->size > 1)
        trf_note(&trace->log, "one process does all the work, because %s",
                 may_divide ? "what is needed of this trace is in one piece"
                            : "the selection must see all ranks for these reports");
    size_t kept = 0;
    for (size_t i = 0; i < strands->count; i++) {
        if (team->member == (trace->is_divided ? i * team->size / strands->count : 0))
            strands->items[kept++] = strands->items[i];
        else
            trf_close_strand(strands->items[i]);
    }
    strands->count = kept;
}

typedef struct {
    trf_trace *trace;
    trf_index said;        /* the notices in the log, as all members find the same when they open */
    size_t said_count;     /* how many of the log are in it */
    uint32_t first_failed; /* the member whose error the log has, if any */
    /* Threads may be reading ahead and adding notices, so only the error is passed. */
    bool is_at_start;
} gathering;

typedef struct {
    trf_severity severity;
    uint32_t member;
    size_t length; /* 0 ends the list */
} notice_head;

static void send_notice(const gathering *job, trf_wire *wire, const trf_notice *notice)
{
    notice_head head = {notice->severity, job->first_failed, strlen(notice->text)};
    TRF_CARRY(wire, head);
    trf_carry(wire, (char *)notice->text, head.length);
}

/* False if the last is an error. */
static bool send_notices(const gathering *job, trf_wire *wire)
{
    const trf_log *log = wire->log;
    bool has_failed = trf_log_status(log) == TRF_FAILED;
    for (size_t i = 0; !job->is_at_start && i < log->count; i++)
        send_notice(job, wire, &log->notices[i]);
    if (has_failed)
        send_notice(job, wire, &log->error);
    notice_head end = {0};
    TRF_CARRY(wire, end);
    return !has_failed;
}

static bool was_said(gathering *job, const char *text)
{
    trf_log *log = &job->trace->log;
    for (const trf_notice *own; (own = trf_log_notice(log, job->said_count)); job->said_count++)
        trf_index_put(log, &job->said, trf_key_of(own->text, strlen(own->text)), 0);
    return trf_index_find(&job->said, trf_key_of(text, strlen(text))) != TRF_NONE;
}

static void receive_notices(gathering *job, trf_wire *wire)
{
    trf_log *log = wire->log;
    char text[sizeof log->error_text];
    notice_head head;
    while (!trf_failed(log) && (TRF_CARRY(wire, head), head.length) && head.length < sizeof text) {
        trf_carry(wire, text, head.length);
        text[head.length] = '\0';
        if (head.severity == TRF_ERROR)
            job->first_failed = head.member;
        /* If member 0 could open the trace, the fault lies with one node. */
        if (job->is_at_start && !wire->team->member)
            trf_fail(log, "process %u: %s", head.member, text);
        else if (job->is_at_start || !was_said(job, text))
            trf_say(log, head.severity, "%s", text);
    }
}

/* In the tree, a member's children are itself plus each power of two below this. */
static uint64_t span_of(const trf_team *team)
{
    return team->member ? team->member & -team->member : team->size;
}

static uint32_t parent_of(const trf_team *team)
{
    return team->member & (team->member - 1);
}

static bool has_child(const trf_team *team, uint64_t step)
{
    return step < span_of(team) && team->member + step < team->size;
}

static void gather(trf_trace *trace, trf_carry_fn *carry, void *context, bool is_at_start)
{
    const trf_team *team = trace->team;
    gathering job = {.trace = trace, .first_failed = team->member, .is_at_start = is_at_start};
    trf_wire wire;
    for (uint64_t step = 1; has_child(team, step); step *= 2) {
        trf_wire_from(&wire, team, &trace->log, team->member + (uint32_t)step);
        receive_notices(&job, &wire);
        if (!trf_failed(&trace->log))
            carry(context, &wire);
        trf_wire_close(&wire);
    }
    trf_index_free(&job.said);
    if (!team->member)
        return;
    trf_wire_to(&wire, team, &trace->log, parent_of(team));
    if (send_notices(&job, &wire))
        carry(context, &wire);
    trf_wire_close(&wire);
}

void trf_team_gather(trf_trace *trace, trf_carry_fn *carry, void *context)
{
    gather(trace, carry, context, false);
}

static void compare_fingerprints(void *context, trf_wire *wire)
{
    const trf_trace *trace = context;
    trf_key other = trace->fingerprint;
    TRF_CARRY(wire, other);
    if (memcmp(&other, &trace->fingerprint, sizeof other) != 0)
        trf_fail(wire->log,
                 "processes %u and %u see different traces or options; all need the same files, "
                 "which must not change",
                 trace->team->member, wire->peer);
}

/* The verdict is member 0's alone: one that fails after it must still take part. */
bool trf_team_agree(trf_trace *trace)
{
    const trf_team *team = trace->team;
    trf_wire wire;
    gather(trace, compare_fingerprints, trace, true);
    bool goes_on = !trf_failed(&trace->log);
    if (team->member) {
        trf_wire_from(&wire, team, &trace->log, parent_of(team));
        TRF_CARRY(&wire, goes_on);
        trf_wire_close(&wire);
    }
    for (uint64_t step = 1; has_child(team, step); step *= 2) {
        trf_wire_to(&wire, team, &trace->log, team->member + (uint32_t)step);
        TRF_CARRY(&wire, goes_on);
        trf_wire_close(&wire);
    }
    return goes_on || trf_fail(&trace->log, "another process has failed");
}
