/* The command line of trreport and trreport-mpi. */
#include "common/tool.h"

enum { BY = OWN_KEYS, SORT, TOP, HTML, FIRST_REPORT };
enum { MAX_REPORTS = 31 };

static struct argp_option report_options[MAX_REPORTS + 1];
static const char *reports[MAX_REPORTS + 1];
static size_t report_count;
static report_command command = {.names = reports};

/* One option for each report that the library offers. */
static void list_reports(void)
{
    struct argp_option *option = report_options;
    const trf_report_description *report;
    for (int i = 0; i < MAX_REPORTS && (report = trf_report_description_at((size_t)i)); i++)
        if (report->summary)
            *option++ = (struct argp_option){
                .name = report->name, .key = FIRST_REPORT + i, .doc = report->summary};
}

static error_t parse_report(int key, char *argument, struct argp_state *state)
{
    (void)argument, (void)state;
    if (key < FIRST_REPORT || key >= FIRST_REPORT + MAX_REPORTS)
        return ARGP_ERR_UNKNOWN;
    if (report_count < MAX_REPORTS)
        reports[report_count++] = trf_report_description_at((size_t)(key - FIRST_REPORT))->name;
    return 0;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    switch (key) {
    case BY:
        command.tables.by = argument;
        return 0;
    case SORT:
        command.tables.sort = argument;
        return 0;
    case TOP:
        command.tables.top = parse_count(state, "--top", argument, 1, UINT32_MAX);
        return 0;
    case HTML:
        command.html = true;
        return 0;
    case ARGP_KEY_END:
        command.html |= tool.style == TRF_TEXT && has_extension(tool.output, ".html");
        if (command.html && (command.tables.by || command.tables.sort || tool.style != TRF_TEXT))
            argp_error(state, "an HTML page cannot have --by, --sort, --csv or --json");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp report_parser = {.options = report_options, .parser = parse_report};

static const struct argp table_parser = {
    .options =
        (const struct argp_option[]){
            {"by", BY, "WHAT", 0, "Group rows by rank, thread, node, function and others", 0},
            {"sort", SORT, "COLUMN", 0, "Sort by COLUMN, the largest amount first", 0},
            {"top", TOP, "N", 0, "Keep the first N rows", 0},
            {"html", HTML, NULL, 0, "Write one page with the main reports and pictures", 0},
            {0}},
    .parser = parse,
    .args_doc = "[TRACE...]",
};

report_command start_report_tool(const char *purpose, int argc, char **argv)
{
    /* After --cli, -e is traceanalyzer's end time and not TAU's definitions. */
    bool has_cli = speaks_traceanalyzer(argc, argv);
    const struct argp_child children[] = {
        {.argp = &report_parser, .header = "Reports:", .group = 1},
        {.argp = &selection_options},
        {.argp = traceanalyzer_options(has_cli), .header = "As in traceanalyzer:", .group = 3},
        {.argp = &style_options},
        {.argp = &input_options},
        {.argp = has_cli ? NULL : &edf_options},
        {0}};
    struct argp parser = table_parser;
    parser.children = children;
    parser.doc = purpose;
    list_reports();
    tool_start(&parser, argc, argv);
    if (!report_count && !command.html)
        reports[0] = "diagnosis";
    return command;
}
