/* The option groups that tools share. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/tool.h"

enum { FROM = TOOL_KEYS, JOBS };
enum { CSV = STYLE_KEYS, JSON };

uint64_t parse_count(const struct argp_state *state, const char *what, const char *text,
                     uint64_t least, uint64_t most)
{
    char *end = NULL;
    errno = 0;
    uint64_t count = strtoumax(text, &end, 10);
    unsigned shift = tolower((unsigned char)*end) == 'k'   ? 10
                     : tolower((unsigned char)*end) == 'm' ? 20
                                                           : 0;
    if (!isdigit((unsigned char)*text) || errno || end[shift != 0] || count > most >> shift ||
        count << shift < least)
        argp_error(state, "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                   what, least, most, text);
    return count << shift;
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcasecmp(dot, extension) == 0;
}

void refuse_misnamed_stream(const struct argp_state *state)
{
    static const struct {
        const char *extension, *writer;
    } formats[] = {{".otf2", "tr2otf2"},     {".slog2", "tr2slog2"},
                   {".json", "tr2perfetto"}, {".pftrace", "tr2perfetto"},
                   {".trc", "trmerge"},      {".gz", "gzip"},
                   {".clog2", NULL},         {".stf", NULL}};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (has_extension(tool.output, formats[i].extension))
            argp_error(state, "%s: the output is a .trs stream; %s%s", tool.output,
                       formats[i].writer ? "for that format, pipe it into "
                                         : "no tool writes that format",
                       formats[i].writer ? formats[i].writer : "");
}

static error_t parse_input(int key, char *argument, struct argp_state *state)
{
    switch (key) {
    case ARGP_KEY_ARG:
        trf_add_input(tool.trace, argument);
        tool.input_count++;
        return 0;
    case 'o':
        tool.output = argument;
        return 0;
    case 'q':
        tool.quiet = true;
        return 0;
    case FROM:
        trf_set_format(tool.trace, argument);
        return 0;
    case JOBS:
        trf_set_threads(tool.trace, (unsigned)parse_count(state, "--jobs", argument, 1, 1024));
        return 0;
    case ARGP_KEY_END:
        if (!tool.input_count && isatty(STDIN_FILENO))
            argp_error(state, "name a trace, or pipe one in");
        if (!tool.input_count)
            trf_add_input(tool.trace, "-");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp input_options = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0, "Write to FILE, whole or not at all", 0},
            {"from", FROM, "FORMAT", 0, "Read the inputs as FORMAT, whatever they look like", 0},
            {"jobs", JOBS, "N", 0, "Use N threads (default: one for each processor)", 0},
            {"quiet", 'q', NULL, 0, "Show no notes and no progress", 0},
            {0}},
    .parser = parse_input,
};

/* Definitions are told from traces by their content, so the option only marks the first. */
static error_t parse_edf(int key, char *argument, struct argp_state *state)
{
    (void)state;
    if (key != 'e')
        return ARGP_ERR_UNKNOWN;
    trf_add_input(tool.trace, argument);
    return 0;
}

const struct argp edf_options = {
    .options =
        (const struct argp_option[]){
            {"edf", 'e', "FILE...", 0,
             "TAU's event definitions: one file for all traces, or one for each", 0},
            {0}},
    .parser = parse_edf,
};

static error_t parse_style(int key, char *argument, struct argp_state *state)
{
    (void)argument, (void)state;
    if (key != CSV && key != JSON)
        return ARGP_ERR_UNKNOWN;
    tool.style = key == CSV ? TRF_CSV : TRF_JSON;
    return 0;
}

const struct argp style_options = {
    .options = (const struct argp_option[]){{"csv", CSV, NULL, 0, "Write CSV", 0},
                                            {"json", JSON, NULL, 0, "Write JSON", 0},
                                            {0}},
    .parser = parse_style,
};
