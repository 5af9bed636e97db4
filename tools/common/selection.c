/* The options that choose a part of the trace. The library parses their arguments. */
#include "common/tool.h"

static error_t parse_selection(int key, char *argument, struct argp_state *state)
{
    (void)state;
    if (key < SELECTION_KEYS || key > SELECTION_KEYS + TRF_SELECT_TAGS)
        return ARGP_ERR_UNKNOWN;
    trf_select(tool.trace, (trf_criterion)(key - SELECTION_KEYS), argument);
    return 0;
}

#define CHOICE(name, criterion, argument, help)                  \
    {                                                            \
        name, SELECTION_KEYS + (criterion), argument, 0, help, 2 \
    }

const struct argp selection_options = {
    .options =
        (const struct argp_option[]){
            {.doc = "Selection:", .group = 2},
            CHOICE("time", TRF_SELECT_TIME, "A:B", "Keep this window, such as 1.5s:2s or 40ms:"),
            CHOICE("ranks", TRF_SELECT_RANKS, "LIST", "Keep these ranks, such as 0-3,8"),
            CHOICE("threads", TRF_SELECT_THREADS, "LIST", "Keep these threads and devices"),
            CHOICE("function", TRF_SELECT_FUNCTION, "PATTERN", "Keep these functions"),
            CHOICE("drop-function", TRF_DROP_FUNCTION, "PATTERN", "Drop these functions"),
            CHOICE("group", TRF_SELECT_GROUP, "PATTERN", "Keep the functions of these groups"),
            CHOICE("drop-group", TRF_DROP_GROUP, "PATTERN", "Drop the functions of these groups"),
            CHOICE("min-duration", TRF_SELECT_DURATION, "TIME", "Drop shorter calls"),
            CHOICE("size", TRF_SELECT_SIZE, "A:B", "Keep messages of this size, such as 1k:4M"),
            CHOICE("tags", TRF_SELECT_TAGS, "LIST", "Keep messages with these tags"),
            {0}},
    .parser = parse_selection,
};
