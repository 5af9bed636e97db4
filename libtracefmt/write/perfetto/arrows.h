/* Messages and copies. Perfetto's arrows carry no data and join slices, so each end is an instant
 * that holds the size and the tag. */
#ifndef TRF_WRITE_PERFETTO_ARROWS_H
#define TRF_WRITE_PERFETTO_ARROWS_H

#include "replay/matcher.h"
#include "write/perfetto/nesting.h"

typedef struct {
    trf_nesting *nesting;
    trf_matcher matcher;
    uint64_t last_id;
    uint64_t backward;
} trf_arrows;

bool trf_arrows_init(trf_arrows *arrows, trf_nesting *nesting);
void trf_arrows_free(trf_arrows *arrows);
/* For the kinds in TRF_MESSAGES and TRF_COMMANDS. */
void trf_arrows_add(trf_arrows *arrows, const trf_event *event);
void trf_arrows_finish(trf_arrows *arrows);

#endif
