/* Reads traces that a test has damaged. */
#ifndef TESTS_SUPPORT_DAMAGE_H
#define TESTS_SUPPORT_DAMAGE_H

#include "tracefmt.h"

typedef struct {
    trf_status status;
    size_t events;
    uint64_t digest; /* of the events */
    bool names_file; /* in a notice that users see */
} reading;

/* Reads all of `input`, and asserts that its events keep what consumers rely on. */
reading read_damaged(const char *input, const char *file);

/* Cuts `file`, a part of `input`, at every byte. Each cut must have a status from `least` to `most`
 * and be blamed on the file; it may go unreported only if it changes no event. */
void cut_everywhere(const char *input, const char *file, trf_status least, trf_status most);

#endif
