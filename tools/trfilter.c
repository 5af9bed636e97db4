#include "common/tool.h"

static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    if (key != ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    refuse_misnamed_stream(state);
    return 0;
}

static const struct argp parser = {
    .parser = parse,
    .args_doc = "[TRACE...]",
    .doc = "Cut a trace down to a smaller one that is still valid, as a .trs stream.",
    .children =
        (const struct argp_child[]){
            {.argp = &selection_options}, {.argp = &input_options}, {.argp = &edf_options}, {0}},
};

int main(int argc, char **argv)
{
    tool_start(&parser, argc, argv);
    return tool_finish(trf_write_stream(tool.trace, tool.output));
}
