#include "common/tool.h"

enum { STRICT = OWN_KEYS };

static trf_check_options options;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)argument, (void)state;
    if (key != STRICT)
        return ARGP_ERR_UNKNOWN;
    options.strict = true;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"strict", STRICT, NULL, 0, "Give status 1 for notes too, not only faults", 0}, {0}},
    .parser = parse,
    .args_doc = "[TRACE...]",
    .doc = "Say whether a trace is sound, and where each rank of a killed job was.",
    .children =
        (const struct argp_child[]){
            {.argp = &input_options}, {.argp = &edf_options}, {.argp = &style_options}, {0}},
};

int main(int argc, char **argv)
{
    tool_start(&parser, argc, argv);
    options.style = tool.style;
    trf_status status = trf_check(tool.trace, tool.output, &options);
    if (status == TRF_FAILED)
        return tool_finish(status);
    /* The findings already hold every notice. */
    progress_clear();
    trf_trace_free(tool.trace);
    return (int)status;
}
