#include <string.h>
#include <unistd.h>

#include "common/tool.h"

enum { SYNC = OWN_KEYS };

static bool repairs_clocks;
static trf_tau_options tau_options;
static const char *last_input, *input_before;

static bool writes_tau(void)
{
    return tau_options.edf_path || has_extension(tool.output, ".trc");
}

static bool is_per_thread(const char *path)
{
    return strncmp(basename(path), "tautrace.", strlen("tautrace.")) == 0;
}

/* tau_merge takes its last argument for the output. Here an argument is never one. */
static bool ends_with_output(void)
{
    if (tool.output || !input_before || is_per_thread(last_input) ||
        !has_extension(input_before, ".trc"))
        return false;
    if (strcmp(last_input, "-") == 0)
        return isatty(STDIN_FILENO);
    return access(last_input, F_OK) != 0 ||
           (is_per_thread(input_before) && has_extension(last_input, ".trc"));
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    switch (key) {
    case SYNC:
        repairs_clocks = true;
        return 0;
    case 'm':
        tau_options.edf_path = argument;
        return 0;
    case 'a':
        tau_options.from_zero = true;
        return 0;
    case ARGP_KEY_ARG:
        input_before = last_input;
        last_input = argument;
        return ARGP_ERR_UNKNOWN;
    case ARGP_KEY_SUCCESS:
        if (ends_with_output())
            argp_error(state, "%s: an argument is always an input; for an output, say -o %s",
                       last_input, last_input);
        if (!writes_tau())
            refuse_misnamed_stream(state);
        if (tau_options.from_zero && !writes_tau())
            argp_error(
                state,
                "-a is for TAU output, such as -o tau.trc; other times already count from 0");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"sync", SYNC, NULL, 0, "Repair clocks, so that no message arrives before it is sent",
             0},
            {"merged-edf", 'm', "FILE", 0, "Write TAU's format, with its definitions in FILE", 0},
            {"adjust", 'a', NULL, 0, "In TAU's format, shift the first time to 0", 0},
            {0}},
    .parser = parse,
    .args_doc = "[TRACE...]",
    .doc = "Merge traces into one in time order: a .trs stream or, with -o NAME.trc, TAU's merged "
           "pair.",
    .children = (const struct argp_child[]){{.argp = &input_options}, {.argp = &edf_options}, {0}},
};

int main(int argc, char **argv)
{
    tool_start(&parser, argc, argv);
    if (repairs_clocks)
        trf_repair_clocks(tool.trace);
    return tool_finish(writes_tau() ? trf_write_tau(tool.trace, tool.output, &tau_options)
                                    : trf_write_stream(tool.trace, tool.output));
}
