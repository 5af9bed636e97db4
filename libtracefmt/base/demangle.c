#include "base/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/memory.h"
#include "base/text.h"

typedef struct {
    char *at, *end;
    jmp_buf when_full;
} sink;

/* Back references let 400 bytes stand for a terabyte, and libiberty cannot be told to stop. This
 * interface of it allocates nothing, so it is safe to jump out. */
static void take_piece(const char *piece, size_t length, void *context)
{
    sink *out = context;
    out->at = mempcpy(out->at, piece, TRF_MIN(length, (size_t)(out->end - out->at)));
    if (out->at == out->end)
        longjmp(out->when_full, 1);
}

static bool fill(sink *out, const char *name)
{
    if (setjmp(out->when_full))
        return true;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, take_piece, out);
}

size_t trf_demangle(const char *name, char *out, size_t capacity)
{
    if (!trf_starts_with(name, "_Z"))
        return 0;
    sink text;
    text.at = out;
    text.end = out + capacity;
    return fill(&text, name) ? (size_t)(text.at - out) : 0;
}
