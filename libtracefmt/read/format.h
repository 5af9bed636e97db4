/* What a reader provides. docs/architecture.md says how to add one. */
#ifndef TRF_READ_FORMAT_H
#define TRF_READ_FORMAT_H

#include "io/input.h"
#include "model/trace.h"

/* How sure a reader is that an input is its own; the highest bid wins. */
typedef enum { TRF_NOT_MINE, TRF_BY_NAME, TRF_BY_SHAPE, TRF_BY_MAGIC } trf_bid;

typedef struct {
    const char *name;  /* for --from */
    const char *title; /* for people */
    /* Shell patterns for its files in a directory; the first that matches any is used. Ends
     * with NULL. */
    const char *const *patterns;
    /* Patterns for names that only the tracer gives: no tool overwrites such a file. May be NULL.
     */
    const char *const *tracer_names;
    /* Our own outputs or other data may match too: look only if a directory holds nothing else. */
    bool patterns_are_loose;
    /* Patterns for what a killed run leaves in a subdirectory. If a directory holds no trace, one
     * such file goes to `open`, which says what is wrong. May be NULL. */
    const char *const *remains;
    /* Looks at the input's name and head, which is followed by a NUL. */
    trf_bid (*probe)(const trf_input *input);
    /* Gets all its inputs, in the user's order. Makes all definitions, calls trf_starts_by, and
     * adds the strands that trace->needs calls for. The inputs live as long as the trace. */
    bool (*open)(trf_trace *trace, trf_input *const *inputs, size_t count);
} trf_format;

/* Ends with NULL. */
extern const trf_format *const trf_formats[];

#endif
