/* Info values: what a program attaches to an enter, a leave or a mark.
 *
 * A function's info_format is text with %h, %d and %l (integers of 16, 32 and 64 bits), %x and %X
 * (32 and 64 bits, shown in hex), %e and %E (reals of 32 and 64 bits) and %s (a 16-bit length, then
 * the bytes). Any other % is plain text. The values lie back to back, big-endian. */
#ifndef TRF_MODEL_INFO_H
#define TRF_MODEL_INFO_H

#include "base/numbers.h"
#include "tracefmt.h"

enum {
    TRF_MAX_INFO_BYTES = 64,
    TRF_INFO_EVENT_BYTES = 16,
    TRF_MAX_INFO_EVENTS = TRF_MAX_INFO_BYTES / TRF_INFO_EVENT_BYTES
};

/* Starts zeroed. */
typedef struct {
    uint8_t bytes[TRF_MAX_INFO_BYTES];
    uint8_t size;
} trf_info;

/* Adds the bytes of a TRF_INFO event, as far as they fit. */
void trf_info_gather(trf_info *info, const trf_event *event);
/* Writes the TRF_INFO events that go before `annotated`, and returns their end. */
trf_event *trf_info_scatter(trf_event *out, const trf_info *info, const trf_event *annotated);
/* Adds a value for %s, cut to fit. There must be room for its length. */
void trf_info_add_text(trf_info *info, trf_span text);

/* Takes a label and the value after it off the front of a format, and returns the value's type
 * letter. Returns 0 when no value is left; the label is then the rest, perhaps empty. */
char trf_next_info_value(const char **format, trf_span *label);

/* How many of the bytes the format's values take. 0 if they do not fit, or if the format is NULL or
 * has no values. */
size_t trf_info_length(const char *format, const trf_info *info);

/* Writes the format with its values filled in, as printable and unterminated text, and returns its
 * end. Bytes that do not fit the format are shown in hex. Needs the format's length and
 * TRF_INFO_ROOM. */
enum { TRF_INFO_ROOM = 8 * TRF_MAX_INFO_BYTES + TRF_NUMBER_ROOM };
char *trf_put_info(char *out, const char *format, const trf_info *info);

#endif
