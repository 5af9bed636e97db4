/* A simulated run as Score-P writes it. libotf2 holds a chunk for each open location, so the events
 * wait in a file for each, and are then written one location at a time. */
#include <err.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/generator.h"
#include "support/spool.h"

#define FIRST_TICK UINT64_C(7000000000000)

enum { CHUNK_BYTES = 1 << 20, DEFINITION_CHUNK_BYTES = 1 << 20, WORLD = 0 };
enum { LOCATIONS_GROUP, WORLD_GROUP };

typedef struct {
    const gen_shape *shape;
    spool *waiting;
    uint64_t *event_counts;
    int64_t end;
    OTF2_GlobalDefWriter *definitions;
    OTF2_StringRef strings;
} writer;

static void check(OTF2_ErrorCode code)
{
    if (code != OTF2_SUCCESS)
        errx(2, "libotf2: %s", OTF2_Error_GetDescription(code));
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_last)
{
    (void)data, (void)type, (void)location, (void)caller, (void)is_last;
    return OTF2_FLUSH;
}

static OTF2_LocationRef reference_of(const gen_shape *shape, uint32_t location)
{
    return (uint64_t)(location % shape->threads) << 32 | location / shape->threads;
}

static void keep_event(void *context, uint32_t location, const gen_event *event)
{
    writer *out = context;
    spool_write(&out->waiting[location], event, sizeof *event);
    out->event_counts[location]++;
    out->end = TRF_MAX(out->end, event->at.time);
}

/* Score-P multiplies sizes by the number of partners, the rank itself included. */
static OTF2_ErrorCode put_collective_end(OTF2_EvtWriter *events, OTF2_TimeStamp time,
                                         const gen_event *event, uint32_t rank, uint64_t ranks)
{
    static const OTF2_CollectiveOp operations[] = {[GEN_MPI_ALLREDUCE] =
                                                       OTF2_COLLECTIVE_OP_ALLREDUCE,
                                                   [GEN_MPI_BCAST] = OTF2_COLLECTIVE_OP_BCAST,
                                                   [GEN_MPI_BARRIER] = OTF2_COLLECTIVE_OP_BARRIER,
                                                   [GEN_MPI_REDUCE] = OTF2_COLLECTIVE_OP_REDUCE};
    bool spreads = event->function == GEN_MPI_BCAST;
    bool gathers = event->function == GEN_MPI_REDUCE;
    uint64_t of_root = rank == event->peer ? ranks : 0;
    uint64_t sent = spreads ? of_root : gathers ? 1 : ranks;
    uint64_t received = gathers ? of_root : spreads ? 1 : ranks;
    return OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, time, operations[event->function], WORLD,
                                           spreads || gathers ? event->peer : OTF2_UNDEFINED_UINT32,
                                           sent * event->bytes, received * event->bytes);
}

static OTF2_ErrorCode put_event(const writer *out, OTF2_EvtWriter *events, uint32_t rank,
                                const gen_event *event)
{
    OTF2_TimeStamp time = FIRST_TICK + (uint64_t)event->at.time;
    switch (event->kind) {
    case GEN_ENTER:
        return OTF2_EvtWriter_Enter(events, NULL, time, event->function);
    case GEN_LEAVE:
        return OTF2_EvtWriter_Leave(events, NULL, time, event->function);
    case GEN_SEND:
    case GEN_RECEIVE:
        if (event->request)
            return (event->kind == GEN_SEND ? OTF2_EvtWriter_MpiIsend : OTF2_EvtWriter_MpiIrecv)(
                events, NULL, time, event->peer, WORLD, event->tag, event->bytes, event->request);
        return (event->kind == GEN_SEND ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
            events, NULL, time, event->peer, WORLD, event->tag, event->bytes);
    case GEN_POSTED:
        return OTF2_EvtWriter_MpiIrecvRequest(events, NULL, time, event->request);
    case GEN_SEND_DONE:
        return OTF2_EvtWriter_MpiIsendComplete(events, NULL, time, event->request);
    case GEN_COLLECTIVE_BEGIN:
        return OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, time);
    default:
        return put_collective_end(events, time, event, rank, out->shape->ranks);
    }
}

static void write_location(writer *out, OTF2_Archive *archive, uint32_t location)
{
    OTF2_LocationRef reference = reference_of(out->shape, location);
    spool *waiting = &out->waiting[location];
    spool_flush(waiting);
    FILE *file = fopen(waiting->path, "rb");
    if (!file)
        err(2, "%s", waiting->path);
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive, reference);
    for (gen_event event; fread(&event, sizeof event, 1, file);)
        check(put_event(out, events, location / out->shape->threads, &event));
    check(OTF2_Archive_CloseEvtWriter(archive, events));
    check(OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, reference)));
    fclose(file);
    unlink(waiting->path);
    spool_close(waiting);
}

static OTF2_StringRef define_string(writer *out, const char *text)
{
    check(OTF2_GlobalDefWriter_WriteString(out->definitions, out->strings, text));
    return out->strings++;
}

static void define_locations(writer *out)
{
    const gen_shape *shape = out->shape;
    OTF2_StringRef machine = define_string(out, "machine");
    OTF2_StringRef node_class = define_string(out, "node");
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(out->definitions, 0, machine, machine,
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    for (uint32_t node = 0; node < shape->nodes; node++)
        check(OTF2_GlobalDefWriter_WriteSystemTreeNode(out->definitions, 1 + node,
                                                       define_string(out, gen_node_name(node).text),
                                                       node_class, 0));
    gen_name name;
    for (uint32_t rank = 0; rank < shape->ranks; rank++) {
        snprintf(name.text, sizeof name.text, "MPI Rank %u", rank);
        check(OTF2_GlobalDefWriter_WriteLocationGroup(
            out->definitions, rank, define_string(out, name.text), OTF2_LOCATION_GROUP_TYPE_PROCESS,
            1 + gen_node_of(shape, rank), OTF2_UNDEFINED_LOCATION_GROUP));
    }
    for (uint32_t thread = 0; thread < shape->threads; thread++) {
        snprintf(name.text, sizeof name.text, "Thread %u", thread);
        OTF2_StringRef title = define_string(out, thread ? name.text : "Master thread");
        for (uint32_t rank = 0; rank < shape->ranks; rank++) {
            uint32_t location = rank * shape->threads + thread;
            check(OTF2_GlobalDefWriter_WriteLocation(
                out->definitions, reference_of(shape, location), title,
                OTF2_LOCATION_TYPE_CPU_THREAD, out->event_counts[location], rank));
        }
    }
}

static OTF2_RegionRole role_of(uint32_t function)
{
    switch (function) {
    case GEN_MPI_ALLREDUCE:
        return OTF2_REGION_ROLE_COLL_ALL2ALL;
    case GEN_MPI_BCAST:
        return OTF2_REGION_ROLE_COLL_ONE2ALL;
    case GEN_MPI_BARRIER:
        return OTF2_REGION_ROLE_BARRIER;
    case GEN_MPI_REDUCE:
        return OTF2_REGION_ROLE_COLL_ALL2ONE;
    default:
        return function >= GEN_MPI_SEND && function <= GEN_MPI_IRECV ? OTF2_REGION_ROLE_POINT2POINT
                                                                     : OTF2_REGION_ROLE_FUNCTION;
    }
}

static void define_world(writer *out, OTF2_StringRef empty)
{
    uint32_t ranks = out->shape->ranks;
    uint64_t *members = must_allocate(ranks, sizeof *members);
    for (uint32_t rank = 0; rank < ranks; rank++)
        members[rank] = rank;
    for (OTF2_GroupRef group = LOCATIONS_GROUP; group <= WORLD_GROUP; group++)
        check(OTF2_GlobalDefWriter_WriteGroup(
            out->definitions, group, empty,
            group == WORLD_GROUP ? OTF2_GROUP_TYPE_COMM_GROUP : OTF2_GROUP_TYPE_COMM_LOCATIONS,
            OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, ranks, members));
    check(OTF2_GlobalDefWriter_WriteComm(out->definitions, WORLD,
                                         define_string(out, "MPI_COMM_WORLD"), WORLD_GROUP,
                                         OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    free(members);
}

static void write_definitions(writer *out)
{
    check(OTF2_GlobalDefWriter_WriteClockProperties(out->definitions, 1000000000, FIRST_TICK,
                                                    (uint64_t)out->end, OTF2_UNDEFINED_TIMESTAMP));
    OTF2_StringRef empty = define_string(out, "");
    OTF2_StringRef mpi = define_string(out, "MPI");
    OTF2_StringRef source = define_string(out, "program.c");
    check(OTF2_GlobalDefWriter_WriteParadigm(out->definitions, OTF2_PARADIGM_MPI, mpi,
                                             OTF2_PARADIGM_CLASS_PROCESS));
    define_locations(out);
    for (uint32_t function = 0; function < gen_function_count(out->shape); function++) {
        OTF2_StringRef name = define_string(out, gen_function_name(function).text);
        bool is_mpi = function < GEN_MAIN;
        check(OTF2_GlobalDefWriter_WriteRegion(out->definitions, function, name, name, empty,
                                               role_of(function),
                                               is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER,
                                               OTF2_REGION_FLAG_NONE, is_mpi ? mpi : source, 0, 0));
    }
    define_world(out, empty);
}

void gen_write_otf2(const gen_shape *shape, const char *folder)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    uint32_t locations = shape->ranks * shape->threads;
    writer out = {.shape = shape,
                  .waiting = must_allocate(locations, sizeof(spool)),
                  .event_counts = must_allocate(locations, sizeof(uint64_t))};
    OTF2_Archive *archive =
        OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, CHUNK_BYTES,
                          DEFINITION_CHUNK_BYTES, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    check(OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_SetCreator(archive, "The trace generator of tracefmt"));
    for (uint32_t location = 0; location < locations; location++)
        out.waiting[location] = spool_create(locations, "%s/waiting.%u", folder, location);
    gen_simulate(shape, &(gen_sink){.context = &out, .event = keep_event});
    check(OTF2_Archive_OpenEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    for (uint32_t location = 0; location < locations; location++)
        write_location(&out, archive, location);
    check(OTF2_Archive_CloseEvtFiles(archive));
    check(OTF2_Archive_CloseDefFiles(archive));
    out.definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    write_definitions(&out);
    check(OTF2_Archive_Close(archive));
    free(out.waiting);
    free(out.event_counts);
}
