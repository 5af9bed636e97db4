#include <unistd.h>

#include "common/tool.h"

enum { CSV = OWN_KEYS };

static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)argument, (void)state;
    if (key != CSV)
        return ARGP_ERR_UNKNOWN;
    tool.style = TRF_CSV;
    return 0;
}

static const struct argp parser = {
    .options = (const struct argp_option[]){{"csv", CSV, NULL, 0, "Write CSV", 0}, {0}},
    .parser = parse,
    .args_doc = "[TRACE...]",
    .doc = "Print one line for each event, in time order.",
    .children =
        (const struct argp_child[]){
            {.argp = &selection_options}, {.argp = &input_options}, {.argp = &edf_options}, {0}},
};

int main(int argc, char **argv)
{
    tool_start(&parser, argc, argv);
    if (!tool.output && isatty(STDOUT_FILENO))
        trf_set_progress(tool.trace, NULL, NULL);
    return tool_finish(trf_write_dump(tool.trace, tool.output, tool.style == TRF_CSV));
}
