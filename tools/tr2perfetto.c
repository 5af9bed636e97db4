#include "common/tool.h"

enum { JSON = OWN_KEYS, CRITICAL_PATH };

static trf_perfetto_options options;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    switch (key) {
    case JSON:
        options.json = true;
        return 0;
    case CRITICAL_PATH:
        options.critical_path = true;
        return 0;
    case ARGP_KEY_END:
        if (has_extension(tool.output, ".gz"))
            argp_error(state, "the output is not compressed; pipe it through gzip to get %s",
                       tool.output);
        options.json |= has_extension(tool.output, ".json");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"criticalpath", CRITICAL_PATH, NULL, 0, "Add the critical path as a track", 0},
            {"critical-path", CRITICAL_PATH, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0},
            {"json", JSON, NULL, 0, "Write Chrome JSON, as for an output named *.json", 0},
            {0}},
    .parser = parse,
    .args_doc = "[TRACE...]",
    .doc = "Convert a trace for the Perfetto UI.",
    .children =
        (const struct argp_child[]){
            {.argp = &selection_options}, {.argp = &input_options}, {.argp = &edf_options}, {0}},
};

int main(int argc, char **argv)
{
    tool_start(&parser, argc, argv);
    return tool_finish(trf_write_perfetto(tool.trace, tool.output, &options));
}
