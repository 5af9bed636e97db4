#include "common/tool.h"

enum { LOCATIONS = OWN_KEYS, METADATA };

static bool wants_locations, wants_metadata;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)argument, (void)state;
    if (key != LOCATIONS && key != METADATA)
        return ARGP_ERR_UNKNOWN;
    *(key == LOCATIONS ? &wants_locations : &wants_metadata) = true;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"locations", LOCATIONS, NULL, 0, "List the timelines: ranks, threads and devices", 0},
            {"metadata", METADATA, NULL, 0, "List what the tracer noted about the run", 0},
            {0}},
    .parser = parse,
    .args_doc = "[TRACE...]",
    .doc = "Say what is in a trace.",
    .children =
        (const struct argp_child[]){
            {.argp = &input_options}, {.argp = &edf_options}, {.argp = &style_options}, {0}},
};

int main(int argc, char **argv)
{
    const char *names[3] = {"summary"};
    size_t count = 0;
    tool_start(&parser, argc, argv);
    tool.shows_remarks = true;
    if (wants_locations)
        names[count++] = "locations";
    if (wants_metadata)
        names[count] = "metadata";
    return tool_report(trf_report_run(tool.trace, names, NULL));
}
