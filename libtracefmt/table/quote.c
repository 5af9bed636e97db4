#include "table/quote.h"

#include <stdbool.h>

char *trf_put_csv(char *out, const char *text)
{
    /* A semicolon is the separator of spreadsheets in much of Europe. */
    bool quoted = strpbrk(text, ",;\"") != NULL;
    char first = text[strspn(text, " ")];
    if (quoted)
        *out++ = '"';
    if (first && strchr("=+-@", first))
        *out++ = '\'';
    for (; *text; text++) {
        if (*text == '"')
            *out++ = '"';
        *out++ = *text;
    }
    if (quoted)
        *out++ = '"';
    return out;
}

char *trf_put_json(char *out, const char *text)
{
    *out++ = '"';
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            *out++ = '\\';
        *out++ = *text;
    }
    *out++ = '"';
    return out;
}
