/* What the OTF2 reader and writer share: libotf2's errors, and the notes in which an archive of
 * ours keeps what OTF2 has no field for. otf2-trace(5) describes those. */
#ifndef TRF_READ_OTF2_LIBRARY_H
#define TRF_READ_OTF2_LIBRARY_H

#include <otf2/otf2.h>

#include "tracefmt.h"

/* Stops libotf2 from printing, in the whole process. */
void trf_otf2_silence(void);
/* Why libotf2 first failed in this thread since the last call; good until its next failure. */
const char *trf_otf2_cause(void);
bool trf_otf2_has_complained(void);

/* The operation of the model that an OTF2_CollectiveOp is. */
trf_collective trf_otf2_collective(OTF2_CollectiveOp operation);

#define TRF_OTF2_SUFFIX ".otf2"
#define TRF_OTF2_CREATOR "tracefmt "
bool trf_otf2_is_ours(const char *creator); /* may be NULL */

/* Stands in for the name of a location that has none. */
typedef struct {
    char text[48];
} otf2_label;

otf2_label trf_otf2_label(const trf_location *location);

/* The description of a region: role, colour, and "throttled" if it was. */
#define TRF_OTF2_DESCRIPTION "%s #%08x%s"
#define TRF_OTF2_THROTTLED " throttled"
/* The name of an unknown node, and of a location that only holds the place of a rank. */
#define TRF_OTF2_ABSENT "(not in the trace)"

/* Properties of the machine: the trace's start in nanoseconds, which is tick 0 if it is negative;
 * and each report of damage to the input. */
#define TRF_OTF2_START "TRACEFMT::START"
#define TRF_OTF2_DAMAGE "TRACEFMT::DAMAGE"

/* Communicator 0 stands for one that the tracer did not record. */
enum { TRF_OTF2_UNKNOWN_COMM };

/* Parameters: their records stand for the events of these kinds, and their value is `value`. */
enum {
    TRF_OTF2_LAUNCH,
    TRF_OTF2_COMMAND,
    TRF_OTF2_COLLECTIVE_BEGIN,
    TRF_OTF2_COLLECTIVE_END,
    TRF_OTF2_ENTER, /* the value of these two is the region */
    TRF_OTF2_LEAVE,
    TRF_OTF2_PARAMETER_COUNT
};

/* Attributes, all of type UINT64. */
enum {
    TRF_OTF2_FLAGS, /* on a message it holds until the location's next message that has one */
    TRF_OTF2_LINK,
    TRF_OTF2_OPERATION,
    TRF_OTF2_REGION,
    TRF_OTF2_DURATION,
    TRF_OTF2_COMM,
    TRF_OTF2_RECEIVED,
    TRF_OTF2_ATTRIBUTE_COUNT
};

/* In TRF_OTF2_FLAGS, above the event's own: fields that hold a stand-in, and an enter or leave that
 * was added. */
enum {
    TRF_OTF2_NO_SIZE = 1 << 16,
    TRF_OTF2_NO_PEER = 1 << 17,
    TRF_OTF2_NO_RECEIVED = 1 << 18,
    TRF_OTF2_ADDED = 1 << 19,
};

#endif
