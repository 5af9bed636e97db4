#include "common/tool.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_NOTICES_SHOWN = 20 };

tool_state tool;

static void print_version(FILE *stream, struct argp_state *state)
{
    fprintf(stream, "%s (tracefmt) %s\n", state->name, TRF_VERSION);
}

void tool_start(const struct argp *parser, int argc, char **argv)
{
    /* Buffers come and go with each of thousands of files: keep their pages. */
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    watch_signals();
    argp_program_version_hook = print_version;
    argp_err_exit_status = TRF_FAILED;
    tool.trace = trf_trace_new();
    if (!tool.trace || argp_parse(parser, argc, argv, ARGP_IN_ORDER, NULL, NULL)) {
        fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        exit(TRF_FAILED);
    }
    if (!tool.quiet && isatty(STDERR_FILENO))
        progress_start(tool.trace);
}

static bool is_shown(trf_severity severity)
{
    return severity >= (tool.quiet ? TRF_DAMAGE : tool.shows_remarks ? TRF_REMARK : TRF_NOTE);
}

static void print_notices(const trf_trace *trace)
{
    static const char *const labels[] = {[TRF_REMARK] = "note",
                                         [TRF_NOTE] = "note",
                                         [TRF_DAMAGE] = "damaged",
                                         [TRF_ERROR] = "error"};
    size_t seen[TRF_ERROR + 1] = {0};
    const trf_notice *notice;
    for (size_t i = 0; (notice = trf_notice_at(trace, i)); i++)
        if (is_shown(notice->severity) && seen[notice->severity]++ < MAX_NOTICES_SHOWN)
            fprintf(stderr, "%s: %s: %s\n", program_invocation_short_name, labels[notice->severity],
                    notice->text);
    for (trf_severity severity = TRF_REMARK; severity < TRF_ERROR; severity++)
        if (seen[severity] > MAX_NOTICES_SHOWN)
            fprintf(stderr, "%s: %s: and %zu more\n", program_invocation_short_name,
                    labels[severity], seen[severity] - MAX_NOTICES_SHOWN);
}

int tool_finish(trf_status status)
{
    progress_clear();
    print_notices(tool.trace);
    trf_trace_free(tool.trace);
    return (int)status;
}
