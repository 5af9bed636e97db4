/* The command line of Intel's traceanalyzer --cli, so that job scripts keep working. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/tool.h"

enum { CLI = TRACEANALYZER_KEYS, START, END, DUMP, FIRST_FOREIGN };

typedef struct {
    const char *name;
    char letter;
    const char *advice;
} foreign_option;

static const char columns[] = "the columns are fixed: use --csv or --json, and pick from those";
static const char grouping[] = "use --by";
static const char cache[] = "no cache is needed; trmerge -o FILE.trs makes a copy that reads fast";
static const char ideal[] = "--efficiency gives the run time on an ideal network";

static const foreign_option foreign[] = {
    {"tgroup", 't', "use --by rank, thread or node, and --ranks"},
    {"fgroup", 'f', "use --by function or group, and --group"},
    {"funcformat", 0, columns},
    {"messageformat", 0, columns},
    {"collopformat", 0, columns},
    {"messagefirst", 0, grouping},
    {"messagesecond", 0, grouping},
    {"collopfirst", 0, grouping},
    {"collopsecond", 0, grouping},
    {"filter", 'F', "use --time, --ranks, --function, --group, --size and --tags"},
    {"readstats", 'S', "--functionprofile and the other profiles read the events"},
    {"readcache", 'r', cache},
    {"writecache", 'w', cache},
    {"buildcache", 'c', cache},
    {"summary", 0, "use --loadbalance and --efficiency"},
    {"sumdata", 0, "use --loadbalance --by time"},
    {"assist", 0, "use --diagnosis"},
    {"interval", 0, "use --time"},
    {"ideal", 'u', ideal},
    {"breakdowns", 0, "use --waitstates"},
    {"icpf", 0, ideal},
    {"simulator", 0, ideal},
    {"merge", 0, "use trmerge"},
};

enum { FOREIGN_COUNT = sizeof foreign / sizeof *foreign };

static void select_ticks(const struct argp_state *state, bool is_start, const char *text)
{
    char window[32];
    uint64_t ticks =
        parse_count(state, is_start ? "--starttime" : "--endtime", text, 0, INT64_MAX / 2);
    snprintf(window, sizeof window, "%s%" PRIu64 "ns%s", is_start ? "" : ":", ticks,
             is_start ? ":" : "");
    trf_select(tool.trace, TRF_SELECT_TIME, window);
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    for (int i = 0; i < FOREIGN_COUNT; i++)
        if (key == FIRST_FOREIGN + i || (foreign[i].letter && key == foreign[i].letter))
            argp_failure(state, TRF_FAILED, 0, "traceanalyzer's --%s is not taken; %s",
                         foreign[i].name, foreign[i].advice);
    if (key == START || key == END || key == 's' || key == 'e')
        select_ticks(state, key == START || key == 's', argument);
    else if (key == DUMP)
        tool.output = argument;
    else if (key != CLI)
        return ARGP_ERR_UNKNOWN;
    return 0;
}

bool speaks_traceanalyzer(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--cli") == 0)
            return true;
    return false;
}

const struct argp *traceanalyzer_options(bool with_letters)
{
    enum { OWN_COUNT = 4 };
    static struct argp_option options[OWN_COUNT + FOREIGN_COUNT + 1] = {
        {"cli", CLI, NULL, 0, "Take -sTICKS and -eTICKS as traceanalyzer does", 0},
        {"starttime", START, "TICKS", 0, "Start the window at TICKS nanoseconds", 0},
        {"endtime", END, "TICKS", 0, "End it there", 0},
        {"dump", DUMP, "FILE", 0, "The same as --output", 0}};
    static const struct argp parser = {.options = options, .parser = parse};
    if (with_letters) {
        options[1].key = 's';
        options[2].key = 'e';
    }
    for (int i = 0; i < FOREIGN_COUNT; i++)
        options[OWN_COUNT + i] = (struct argp_option){
            .name = foreign[i].name,
            .key = with_letters && foreign[i].letter ? foreign[i].letter : FIRST_FOREIGN + i,
            .arg = "ANY",
            .flags = OPTION_HIDDEN | OPTION_ARG_OPTIONAL};
    return &parser;
}
