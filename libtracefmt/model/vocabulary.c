#include "model/vocabulary.h"

#include <strings.h>

#include "base/index.h"
#include "base/memory.h"
#include "base/text.h"

static const struct {
    const char *name;
    trf_referent referent;
} kinds[TRF_KIND_COUNT] = {
    [TRF_NO_EVENT] = {"none", TRF_REFERS_TO_NOTHING},
    [TRF_ENTER] = {"enter", TRF_REFERS_TO_FUNCTION},
    [TRF_LEAVE] = {"leave", TRF_REFERS_TO_FUNCTION},
    [TRF_SEND] = {"send", TRF_REFERS_TO_COMMUNICATOR},
    [TRF_RECEIVE] = {"receive", TRF_REFERS_TO_COMMUNICATOR},
    [TRF_RECEIVE_POSTED] = {"receive_posted", TRF_REFERS_TO_NOTHING},
    [TRF_SEND_COMPLETED] = {"send_completed", TRF_REFERS_TO_NOTHING},
    [TRF_CANCELLED] = {"cancelled", TRF_REFERS_TO_COMMUNICATOR},
    [TRF_COLLECTIVE_BEGIN] = {"collective_begin", TRF_REFERS_TO_NOTHING},
    [TRF_COLLECTIVE_END] = {"collective_end", TRF_REFERS_TO_COMMUNICATOR},
    [TRF_LAUNCH] = {"launch", TRF_REFERS_TO_NOTHING},
    [TRF_COMMAND] = {"command", TRF_REFERS_TO_FUNCTION},
    [TRF_COUNTER] = {"counter", TRF_REFERS_TO_COUNTER},
    [TRF_MARK] = {"mark", TRF_REFERS_TO_FUNCTION},
    [TRF_INFO] = {"info", TRF_REFERS_TO_NOTHING},
};

static const char *const collectives[TRF_COLLECTIVE_COUNT] = {
    [TRF_OTHER_COLLECTIVE] = "other",
    [TRF_BARRIER] = "MPI_Barrier",
    [TRF_BCAST] = "MPI_Bcast",
    [TRF_GATHER] = "MPI_Gather",
    [TRF_GATHERV] = "MPI_Gatherv",
    [TRF_SCATTER] = "MPI_Scatter",
    [TRF_SCATTERV] = "MPI_Scatterv",
    [TRF_ALLGATHER] = "MPI_Allgather",
    [TRF_ALLGATHERV] = "MPI_Allgatherv",
    [TRF_ALLTOALL] = "MPI_Alltoall",
    [TRF_ALLTOALLV] = "MPI_Alltoallv",
    [TRF_ALLTOALLW] = "MPI_Alltoallw",
    [TRF_ALLREDUCE] = "MPI_Allreduce",
    [TRF_REDUCE] = "MPI_Reduce",
    [TRF_REDUCE_SCATTER] = "MPI_Reduce_scatter",
    [TRF_REDUCE_SCATTER_BLOCK] = "MPI_Reduce_scatter_block",
    [TRF_SCAN] = "MPI_Scan",
    [TRF_EXSCAN] = "MPI_Exscan",
};

const char *trf_kind_name(trf_kind kind)
{
    return kinds[kind < TRF_KIND_COUNT ? kind : TRF_NO_EVENT].name;
}

trf_referent trf_referent_of(trf_kind kind)
{
    return kinds[kind].referent;
}

const char *trf_collective_name(trf_collective operation)
{
    return collectives[operation < TRF_COLLECTIVE_COUNT ? operation : TRF_OTHER_COLLECTIVE];
}

trf_collective trf_collective_named(const char *function)
{
    for (trf_collective operation = TRF_BARRIER; operation < TRF_COLLECTIVE_COUNT; operation++)
        if (strcasecmp(function, collectives[operation]) == 0)
            return operation;
    return TRF_OTHER_COLLECTIVE;
}

const char *trf_role_name(trf_role role)
{
    static const char *const names[TRF_ROLE_COUNT] = {[TRF_ROLE_USER] = "user",
                                                      [TRF_ROLE_MPI] = "mpi",
                                                      [TRF_ROLE_TRACER] = "tracer",
                                                      [TRF_ROLE_LIFETIME] = "lifetime",
                                                      [TRF_ROLE_DEVICE_API] = "device_api",
                                                      [TRF_ROLE_KERNEL] = "kernel",
                                                      [TRF_ROLE_COPY_IN] = "copy_in",
                                                      [TRF_ROLE_COPY_OUT] = "copy_out",
                                                      [TRF_ROLE_COPY_DEVICE] = "copy_device",
                                                      [TRF_ROLE_DEVICE_OTHER] = "other",
                                                      [TRF_ROLE_MARK] = "mark"};
    return names[role < TRF_ROLE_COUNT ? role : TRF_ROLE_DEVICE_OTHER];
}

const char *trf_location_kind_name(trf_location_kind kind)
{
    return kind == TRF_THREAD ? "thread" : kind == TRF_DEVICE ? "device" : "sensor";
}

uint32_t trf_name_colour(const char *name)
{
    /* One channel high, one low and one anywhere between: always vivid, on black or on white. */
    static const uint8_t shifts[6][3] = {{16, 8, 0}, {16, 0, 8}, {8, 16, 0},
                                         {8, 0, 16}, {0, 16, 8}, {0, 8, 16}};
    uint64_t hash = trf_key_of(name, strlen(name)).low;
    const uint8_t *shift = shifts[(hash >> 32) % 6];
    uint32_t high = 190 + (uint32_t)(hash & 63);
    uint32_t low = 40 + (uint32_t)(hash >> 8 & 63);
    uint32_t middle = low + (uint32_t)(hash >> 16 & 255) * (high - low) / 255;
    return high << shift[0] | middle << shift[1] | low << shift[2];
}

uint32_t trf_function_colour(const trf_function *function)
{
    /* The calls that fill most pictures, chosen so that they differ from each other. */
    static const struct {
        const char *name;
        uint32_t colour;
    } common[] = {{"MPI_Send", 0x3465E8},    {"MPI_Recv", 0x1FAA59},      {"MPI_Isend", 0x7FC8F8},
                  {"MPI_Irecv", 0x9BE89B},   {"MPI_Wait", 0xE03C31},      {"MPI_Waitall", 0xF26A2E},
                  {"MPI_Barrier", 0xF2D230}, {"MPI_Allreduce", 0xA052D9}, {"MPI_Bcast", 0x22C7C7}};
    if (function->colour)
        return function->colour & 0xFFFFFF;
    if (function->role == TRF_ROLE_LIFETIME)
        return 0x484848;
    if (function->role == TRF_ROLE_TRACER)
        return 0xB0B0B0;
    for (size_t i = 0; i < TRF_COUNT_OF(common); i++)
        if (strcmp(function->name, common[i].name) == 0)
            return common[i].colour;
    return trf_name_colour(function->name);
}

trf_span trf_device_of_queue(const char *name)
{
    static const char *const ends[] = {" context ", " stream ", " queue ", " copies"};
    if (!name)
        return trf_span_of("");
    for (size_t i = 0; i < TRF_COUNT_OF(ends); i++) {
        const char *end = strstr(name, ends[i]);
        if (end)
            return (trf_span){name, (size_t)(end - name)};
    }
    const char *numbers = strchr(name, '[');
    const char *colon = numbers ? strchr(numbers, ':') : NULL;
    return (trf_span){name, colon ? (size_t)(colon - name) : 0};
}
