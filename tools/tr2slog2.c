#include <string.h>

#include "common/tool.h"

enum { CHILDREN = OWN_KEYS, LEAF_SIZE };

static trf_slog2_options options;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    if (key == CHILDREN)
        options.children = (uint32_t)parse_count(state, "--children", argument, 2, INT16_MAX);
    else if (key == LEAF_SIZE)
        options.leaf_bytes = (uint32_t)parse_count(state, "--leaf-size", argument, 256, 256 << 20);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"children", CHILDREN, "N", 0, "Children of a tree node (also -nc; default 2)", 0},
            {"leaf-size", LEAF_SIZE, "BYTES", 0, "Size of a leaf, such as 64k (also -ls)", 0},
            {0}},
    .parser = parse,
    .args_doc = "[TRACE...]",
    .doc = "Convert a trace to SLOG-2, for Jumpshot.",
    .children =
        (const struct argp_child[]){
            {.argp = &selection_options}, {.argp = &input_options}, {.argp = &edf_options}, {0}},
};

/* tau2slog2's options have two letters after one dash, which argp cannot express. */
static void translate_options(int argc, char **argv)
{
    static char children[] = "--children";
    static char leaf_size[] = "--leaf-size";
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "-nc") == 0)
            argv[i] = children;
        else if (strcmp(argv[i], "-ls") == 0)
            argv[i] = leaf_size;
    }
}

int main(int argc, char **argv)
{
    translate_options(argc, argv);
    tool_start(&parser, argc, argv);
    return tool_finish(trf_write_slog2(tool.trace, tool.output, &options));
}
