/* What all tools share: their common options, signals, progress and messages. */
#ifndef TOOLS_COMMON_TOOL_H
#define TOOLS_COMMON_TOOL_H

#include <argp.h>

#include "tracefmt.h"

/* Each option group has keys of its own from here on. */
enum {
    TOOL_KEYS = 0x100,
    STYLE_KEYS = 0x200,
    SELECTION_KEYS = 0x700,
    TRACEANALYZER_KEYS = 0x800,
    OWN_KEYS = 0x1000
};

/* The option groups fill this in, and a tool's own parser may too. */
typedef struct {
    trf_trace *trace;
    size_t input_count;
    const char *output;
    trf_style style;
    bool quiet;
    bool shows_remarks;
} tool_state;

extern tool_state tool;

/* Option groups, as children of a tool's own parser. */
extern const struct argp input_options;     /* the arguments, -o, --from, --jobs, --quiet */
extern const struct argp edf_options;       /* -e */
extern const struct argp style_options;     /* --csv, --json */
extern const struct argp selection_options; /* --time, --ranks and so on */

/* Whether --cli is among the arguments. */
bool speaks_traceanalyzer(int argc, char **argv);
/* Its short options clash with -e of edf_options, so they are there only if asked for. */
const struct argp *traceanalyzer_options(bool with_letters);

/* Makes tool.trace and parses the command line. Exits on a usage error. */
void tool_start(const struct argp *parser, int argc, char **argv);
/* Prints what the library had to say about tool.trace, frees it, and returns the exit status. */
int tool_finish(trf_status status);
/* Writes a report on tool.trace, or NULL for one that failed, to tool.output, and finishes. */
int tool_report(trf_report *report);

typedef struct {
    const char *const *names;
    trf_report_options tables;
    bool html;
} report_command;

/* As tool_start, for the tools that run the reports which users name. */
report_command start_report_tool(const char *purpose, int argc, char **argv);

/* Whether the path, which may be NULL, ends so in any case. */
bool has_extension(const char *path, const char *extension);

/* For a tool that writes a .trs stream: a name that promises another format is a usage error. */
void refuse_misnamed_stream(const struct argp_state *state);

/* A whole number from `least` to `most`, perhaps with k or m. Anything else is a usage error. */
uint64_t parse_count(const struct argp_state *state, const char *what, const char *text,
                     uint64_t least, uint64_t most);

void progress_start(trf_trace *trace);
void progress_clear(void);
/* Removes unfinished outputs when a signal ends the tool. */
void watch_signals(void);

#endif
