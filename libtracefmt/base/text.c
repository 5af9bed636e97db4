#include "base/text.h"

#include <iconv.h>
#include <stdio.h>
#include <strings.h>

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

trf_span trf_trim(trf_span text)
{
    while (text.length && is_blank(text.start[0]))
        text = (trf_span){text.start + 1, text.length - 1};
    while (text.length && is_blank(text.start[text.length - 1]))
        text.length--;
    return text;
}

trf_span trf_next_word(trf_span *text)
{
    *text = trf_trim(*text);
    trf_span word = {text->start, 0};
    while (word.length < text->length && !is_blank(word.start[word.length]))
        word.length++;
    *text = (trf_span){text->start + word.length, text->length - word.length};
    return word;
}

bool trf_span_is_any_case(trf_span text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.start, word, text.length) == 0;
}

bool trf_span_holds(trf_span text, const char *part)
{
    return text.length && memmem(text.start, text.length, part, strlen(part));
}

bool trf_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool trf_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t wanted = strlen(suffix);
    return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

int trf_compare_names(const char *a, const char *b)
{
    return a && b ? strverscmp(a, b) : !a - !b;
}

static bool is_plain_ascii(char c)
{
    return c >= ' ' && c <= '~';
}

bool trf_is_printable_ascii(trf_span text)
{
    bool plain = true;
    for (size_t i = 0; i < text.length; i++)
        plain &= is_plain_ascii(text.start[i]);
    return plain;
}

/* Bytes in the first character; 0 if it is invalid, a control, or not allowed in XML. */
static size_t printable_length(iconv_t decoder, const char *bytes, size_t length)
{
    wchar_t character = 0;
    char *in = (char *)bytes;
    char *out = (char *)&character;
    size_t room = sizeof character;
    if (is_plain_ascii(*bytes))
        return 1;
    if ((intptr_t)decoder == -1)
        return 0;
    length = length < 4 ? length : 4;
    iconv(decoder, &in, &length, &out, &room);
    bool reorders_text = (character >= 0x2028 && character <= 0x202E) ||
                         (character >= 0x2066 && character <= 0x2069);
    if (character < 0xA0 || character > 0x10FFFF || (character | 1) == 0xFFFF || reorders_text)
        return 0;
    return (size_t)(in - bytes);
}

size_t trf_make_printable(char *out, size_t capacity, const char *bytes, size_t length)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    size_t used = 0;
    for (size_t at = 0; at < length && used + 4 < capacity;) {
        size_t size = printable_length(decoder, bytes + at, length - at);
        if (size) {
            memcpy(out + used, bytes + at, size);
            used += size;
            at += size;
        } else {
            used += (size_t)sprintf(out + used, "\\x%02x", (unsigned char)bytes[at++]);
        }
    }
    out[used] = '\0';
    if ((intptr_t)decoder != -1)
        iconv_close(decoder);
    return used;
}

void trf_append_word(char *list, size_t capacity, const char *word)
{
    size_t used = strlen(list);
    snprintf(list + used, capacity - used, "%s%s", used ? ", " : "", word);
}
