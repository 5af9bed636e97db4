#include "common/tool.h"

enum { FAIL_ABOVE = OWN_KEYS, NOISE_FLOOR, WEAK, TOP };
enum { MAX_LIMITS = 256, ROWS_FOR_PEOPLE = 10 };

static const char *limits[MAX_LIMITS + 1];
static size_t limit_count;
static trf_diff_options options = {.limits = limits};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    switch (key) {
    case FAIL_ABOVE:
        if (limit_count == MAX_LIMITS)
            argp_error(state, "at most %d limits can be given", MAX_LIMITS);
        limits[limit_count++] = argument;
        return 0;
    case NOISE_FLOOR:
        options.noise_floor = argument;
        return 0;
    case WEAK:
        options.weak = true;
        return 0;
    case TOP:
        options.top = parse_count(state, "--top", argument, 1, UINT32_MAX);
        return 0;
    case ARGP_KEY_END:
        if (!options.top && tool.style == TRF_TEXT)
            options.top = ROWS_FOR_PEOPLE;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"fail-above", FAIL_ABOVE, "[NAME=]N%", 0,
             "Exit with 1 if the run time, or that figure or function, got worse by more than N%",
             0},
            {"noise-floor", NOISE_FLOOR, "TIME", 0, "And by more than TIME (default: 1ms)", 0},
            {"weak", WEAK, NULL, 0, "Judge scaling as weak: the work grows with the ranks", 0},
            {"top", TOP, "N", 0, "Keep the N largest changes (default for text: 10)", 0},
            {0}},
    .parser = parse,
    .args_doc = "BEFORE AFTER\nRUN RUN RUN...",
    .doc = "Say what changed between two runs, or how a program scales.",
    .children =
        (const struct argp_child[]){
            {.argp = &selection_options}, {.argp = &style_options}, {.argp = &input_options}, {0}},
};

int main(int argc, char **argv)
{
    tool_start(&parser, argc, argv);
    trf_report *report = trf_diff(tool.trace, &options);
    progress_clear();
    trf_status status = report ? trf_report_write(report, tool.output, tool.style) : TRF_FAILED;
    if (status == TRF_OK && trf_limit_exceeded(report))
        status = TRF_DAMAGED;
    trf_report_free(report);
    return tool_finish(status);
}
