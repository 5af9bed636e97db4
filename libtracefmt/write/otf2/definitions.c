/* Writes the definitions. otf2-print wants each before its first use, and ids in rising order. */
#include <stdio.h>

#include "write/otf2/writer.h"

/* So many fit the smallest chunk. A larger group is written in pieces of one name. */
enum { MAX_GROUP_REGIONS = 32768 };

/* Else one corrupt rank would make millions of files. */
enum { MAX_ABSENT_RANKS = 65536 };

typedef struct {
    otf2_writer *writer;
    const trf_definitions *defs;
    OTF2_GlobalDefWriter *out;
    int32_t ranks; /* with those that are only named */
    trf_index strings;
    OTF2_GroupRef next_group, self_group; /* there may be only one of the latter */
    TRF_VECTOR(uint64_t) members;         /* of the next group */
} catalogue;

static OTF2_StringRef string(catalogue *all, const char *text)
{
    text = text ? text : "";
    trf_slot *slot =
        trf_index_claim(all->writer->log, &all->strings, trf_key_of(text, strlen(text)));
    if (slot && slot->id == TRF_NONE) {
        slot->id = (uint32_t)all->strings.count - 1;
        OTF2_GlobalDefWriter_WriteString(all->out, slot->id, text);
    }
    return slot ? slot->id : OTF2_UNDEFINED_STRING;
}

static void add_member(catalogue *all, uint64_t member)
{
    TRF_PUSH(all->writer->log, all->members, member);
}

static OTF2_GroupRef write_group(catalogue *all, const char *name, OTF2_GroupType type,
                                 OTF2_Paradigm paradigm)
{
    OTF2_GlobalDefWriter_WriteGroup(all->out, all->next_group, string(all, name), type, paradigm,
                                    OTF2_GROUP_FLAG_NONE, (uint32_t)all->members.count,
                                    all->members.items);
    all->members.count = 0;
    return all->next_group++;
}

static void write_processes(catalogue *all)
{
    trf_index nodes = {0};
    OTF2_StringRef machine = string(all, "machine");
    OTF2_StringRef node_class = string(all, "node");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(all->out, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (int32_t rank = 0; rank < all->ranks; rank++) {
        const char *known = trf_node_of_rank(all->defs, rank);
        OTF2_StringRef host = string(all, known ? known : TRF_OTF2_ABSENT); /* ViTE needs a name */
        trf_slot *node = trf_index_claim(all->writer->log, &nodes, (trf_key){0, host});
        if (!node)
            break;
        if (node->id == TRF_NONE) {
            node->id = (uint32_t)nodes.count;
            OTF2_GlobalDefWriter_WriteSystemTreeNode(all->out, node->id, host, node_class, 0);
        }
        char name[32];
        snprintf(name, sizeof name, "MPI Rank %d", rank);
        OTF2_GlobalDefWriter_WriteLocationGroup(all->out, (uint32_t)rank, string(all, name),
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, node->id,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    }
    trf_index_free(&nodes);
}

static void write_location(catalogue *all, const trf_location *location, uint64_t records)
{
    static const OTF2_LocationType types[] = {[TRF_THREAD] = OTF2_LOCATION_TYPE_CPU_THREAD,
                                              [TRF_DEVICE] = OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
                                              [TRF_SENSOR] = OTF2_LOCATION_TYPE_METRIC};
    OTF2_Archive *archive = all->writer->archive;
    OTF2_LocationRef id = trf_otf2_location_id(location);
    otf2_label label = trf_otf2_label(location);
    OTF2_GlobalDefWriter_WriteLocation(all->out, id,
                                       string(all, location->name ? location->name : label.text),
                                       types[location->kind], records, (uint32_t)location->rank);
    /* Readers expect the file, though nothing is defined in it. */
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, id));
}

/* Peers are positions in a list of locations, which can have no gaps. */
static void write_absent_rank(catalogue *all, int32_t rank)
{
    OTF2_Archive *archive = all->writer->archive;
    OTF2_Archive_CloseEvtWriter(archive, OTF2_Archive_GetEvtWriter(archive, (uint64_t)rank));
    write_location(all, &(trf_location){.rank = rank, .name = TRF_OTF2_ABSENT}, 0);
}

static void write_locations(catalogue *all)
{
    const trf_definitions *defs = all->defs;
    uint32_t *order = trf_locations_in_order(defs);
    size_t next = 0;
    for (int32_t rank = 0; rank < all->ranks && trf_otf2_check(all->writer, OTF2_SUCCESS); rank++) {
        if (trf_find_location(defs, rank, 0) == TRF_NONE)
            write_absent_rank(all, rank);
        for (; next < defs->locations.count && trf_rank_of(defs, order[next]) == rank; next++)
            write_location(all, &defs->locations.items[order[next]],
                           all->writer->records[order[next]]);
    }
    free(order);
}

static OTF2_RegionRole mpi_role_of(const char *name)
{
    static const char *const point_to_point[] = {"send", "recv", "probe"};
    switch (trf_collective_named(name)) {
    case TRF_OTHER_COLLECTIVE:
        for (size_t i = 0; i < TRF_COUNT_OF(point_to_point); i++)
            if (strcasestr(name, point_to_point[i]))
                return OTF2_REGION_ROLE_POINT2POINT;
        return OTF2_REGION_ROLE_FUNCTION;
    case TRF_BARRIER:
        return OTF2_REGION_ROLE_BARRIER;
    case TRF_BCAST:
    case TRF_SCATTER:
    case TRF_SCATTERV:
        return OTF2_REGION_ROLE_COLL_ONE2ALL;
    case TRF_GATHER:
    case TRF_GATHERV:
    case TRF_REDUCE:
        return OTF2_REGION_ROLE_COLL_ALL2ONE;
    case TRF_SCAN:
    case TRF_EXSCAN:
        return OTF2_REGION_ROLE_COLL_OTHER;
    default:
        return OTF2_REGION_ROLE_COLL_ALL2ALL;
    }
}

static void write_region(catalogue *all, OTF2_RegionRef id, const trf_function *function)
{
    bool is_mpi = function->role == TRF_ROLE_MPI;
    OTF2_RegionRole role = is_mpi                                  ? mpi_role_of(function->name)
                           : trf_is_copy(function->role)           ? OTF2_REGION_ROLE_DATA_TRANSFER
                           : function->role == TRF_ROLE_DEVICE_API ? OTF2_REGION_ROLE_WRAPPER
                                                                   : OTF2_REGION_ROLE_FUNCTION;
    OTF2_Paradigm paradigm = is_mpi                              ? OTF2_PARADIGM_MPI
                             : function->role == TRF_ROLE_TRACER ? OTF2_PARADIGM_MEASUREMENT_SYSTEM
                                                                 : OTF2_PARADIGM_USER;
    char text[64];
    snprintf(text, sizeof text, TRF_OTF2_DESCRIPTION, trf_role_name(function->role),
             function->colour, function->throttled ? TRF_OTF2_THROTTLED : "");
    OTF2_StringRef name = string(all, function->name);
    OTF2_StringRef description = string(all, text);
    /* Scalasca knows MPI's regions by this file name. */
    OTF2_StringRef file = string(all, is_mpi ? "MPI" : function->source);
    OTF2_GlobalDefWriter_WriteRegion(all->out, id, name, name, description, role, paradigm,
                                     OTF2_REGION_FLAG_NONE, file, 0, 0);
}

static void write_added_regions(catalogue *all, bool with_wrapper)
{
    const otf2_writer *writer = all->writer;
    for (OTF2_RegionRef id = (uint32_t)all->defs->functions.count; id < writer->wrapper; id++)
        write_region(all, id,
                     &(trf_function){.name = id == writer->init ? "MPI_Init" : "MPI_Finalize",
                                     .role = TRF_ROLE_MPI});
    if (with_wrapper)
        write_region(all, writer->wrapper, &(trf_function){.name = TRF_NO_CALL_NAME});
}

static int compare_numbers(const void *left, const void *right)
{
    return TRF_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void write_regions(catalogue *all, bool with_wrapper)
{
    const trf_function *functions = all->defs->functions.items;
    uint32_t count = (uint32_t)all->defs->functions.count;
    TRF_VECTOR(uint64_t) by_group = {0};
    for (uint32_t id = 0; id < count; id++) {
        write_region(all, id, &functions[id]);
        TRF_PUSH(all->writer->log, by_group,
                 (uint64_t)trf_string_id(functions[id].group) << 32 | id);
    }
    write_added_regions(all, with_wrapper);
    TRF_SORT(by_group, compare_numbers);
    for (size_t i = 0; i < by_group.count; i++) {
        uint32_t id = (uint32_t)by_group.items[i];
        add_member(all, id);
        if (i + 1 == by_group.count || by_group.items[i + 1] >> 32 != by_group.items[i] >> 32 ||
            all->members.count == MAX_GROUP_REGIONS)
            write_group(all, functions[id].group, OTF2_GROUP_TYPE_REGIONS, OTF2_PARADIGM_UNKNOWN);
    }
    free(by_group.items);
}

static OTF2_GroupRef write_ranks(catalogue *all, const int32_t *ranks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_member(all, (uint64_t)ranks[i]);
    return count ? write_group(all, "", OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI)
                 : all->self_group;
}

static OTF2_GroupRef write_all_of(catalogue *all, size_t count, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm)
{
    for (size_t i = 0; i < count; i++)
        add_member(all, i);
    return write_group(all, "", type, paradigm);
}

static void write_communicator(catalogue *all, OTF2_CommRef id, const trf_communicator *one)
{
    OTF2_StringRef name = string(all, one->name);
    uint32_t split = one->first_group ? one->first_group : one->size;
    OTF2_GroupRef first = write_ranks(all, one->members, split);
    if (split < one->size)
        OTF2_GlobalDefWriter_WriteInterComm(
            all->out, id, name, first, write_ranks(all, one->members + split, one->size - split),
            TRF_OTF2_UNKNOWN_COMM, OTF2_COMM_FLAG_NONE);
    else
        OTF2_GlobalDefWriter_WriteComm(all->out, id, name, first, OTF2_UNDEFINED_COMM,
                                       OTF2_COMM_FLAG_NONE);
}

static void write_communicators(catalogue *all)
{
    const trf_definitions *defs = all->defs;
    write_all_of(all, (size_t)all->ranks, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI);
    all->self_group = write_group(all, "", OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI);
    OTF2_GroupRef world =
        write_all_of(all, (size_t)all->ranks, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI);
    OTF2_GlobalDefWriter_WriteComm(
        all->out, TRF_OTF2_UNKNOWN_COMM,
        string(all, defs->communicators.count ? "(not recorded)" : "MPI_COMM_WORLD"), world,
        OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    for (uint32_t id = 0; id < defs->communicators.count; id++)
        write_communicator(all, id + 1, &defs->communicators.items[id]);
}

/* Its ranks are the model's location ids. OTF2 has no paradigm for "some accelerator". */
static void write_copy_window(catalogue *all)
{
    const trf_definitions *defs = all->defs;
    OTF2_StringRef name = string(all, "Device copies");
    OTF2_CommRef comm = (uint32_t)defs->communicators.count + 1;
    for (size_t i = 0; i < defs->locations.count; i++)
        add_member(all, trf_otf2_location_id(&defs->locations.items[i]));
    write_group(all, "", OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_CUDA);
    OTF2_GroupRef group =
        write_all_of(all, defs->locations.count, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_CUDA);
    OTF2_GlobalDefWriter_WriteComm(all->out, comm, name, group, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteRmaWin(all->out, 0, name, comm, OTF2_RMA_WIN_FLAG_NONE);
}

static void write_metrics(catalogue *all)
{
    for (uint32_t id = 0; id < all->defs->counters.count; id++) {
        const trf_counter *counter = &all->defs->counters.items[id];
        OTF2_StringRef name = string(all, counter->name);
        OTF2_GlobalDefWriter_WriteMetricMember(
            all->out, id, name, name, OTF2_METRIC_TYPE_OTHER,
            counter->accumulates ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT,
            counter->is_real ? OTF2_TYPE_DOUBLE : OTF2_TYPE_INT64, OTF2_BASE_DECIMAL, 0,
            string(all, counter->unit));
        OTF2_GlobalDefWriter_WriteMetricClass(all->out, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                              OTF2_RECORDER_KIND_CPU);
    }
}

static void write_property(catalogue *all, trf_metadata entry)
{
    OTF2_StringRef key = string(all, entry.key);
    OTF2_AttributeValue value = {.stringRef = string(all, entry.value)};
    if (entry.rank >= 0 && entry.rank < all->ranks)
        OTF2_GlobalDefWriter_WriteLocationGroupProperty(all->out, (uint32_t)entry.rank, key,
                                                        OTF2_TYPE_STRING, value);
    else
        OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(all->out, 0, key, OTF2_TYPE_STRING, value);
}

/* Damage travels with the archive, or its analyses would take a part of a run for the whole. */
static void write_properties(catalogue *all)
{
    const trf_trace *trace = all->writer->trace;
    char start[24];
    snprintf(start, sizeof start, "%jd", (intmax_t)trace->start);
    write_property(all, (trf_metadata){TRF_UNKNOWN, TRF_OTF2_START, start});
    for (size_t i = 0; i < all->defs->metadata.count; i++)
        write_property(all, all->defs->metadata.items[i]);
    const trf_notice *notice;
    for (size_t i = 0; (notice = trf_notice_at(trace, i)); i++)
        if (notice->severity == TRF_DAMAGE)
            write_property(all, (trf_metadata){TRF_UNKNOWN, TRF_OTF2_DAMAGE, notice->text});
}

static void write_vocabulary(catalogue *all)
{
    static const char *const attributes[TRF_OTF2_ATTRIBUTE_COUNT] = {
        [TRF_OTF2_FLAGS] = "TRACEFMT::FLAGS",         [TRF_OTF2_LINK] = "TRACEFMT::LINK",
        [TRF_OTF2_OPERATION] = "TRACEFMT::OPERATION", [TRF_OTF2_REGION] = "TRACEFMT::REGION",
        [TRF_OTF2_DURATION] = "TRACEFMT::DURATION",   [TRF_OTF2_COMM] = "TRACEFMT::COMM",
        [TRF_OTF2_RECEIVED] = "TRACEFMT::RECEIVED"};
    static const char *const parameters[TRF_OTF2_PARAMETER_COUNT] = {
        [TRF_OTF2_LAUNCH] = "Bytes of a command launched",
        [TRF_OTF2_COMMAND] = "Bytes of a command finished",
        [TRF_OTF2_COLLECTIVE_BEGIN] = "Begin of a collective",
        [TRF_OTF2_COLLECTIVE_END] = "Bytes sent in a collective",
        [TRF_OTF2_ENTER] = "Region that the tracer entered",
        [TRF_OTF2_LEAVE] = "Region that the tracer left"};
    OTF2_StringRef empty = string(all, "");
    OTF2_GlobalDefWriter_WriteParadigm(all->out, OTF2_PARADIGM_MPI, string(all, "MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    for (uint32_t id = 0; id < TRF_OTF2_ATTRIBUTE_COUNT; id++)
        OTF2_GlobalDefWriter_WriteAttribute(all->out, id, string(all, attributes[id]), empty,
                                            OTF2_TYPE_UINT64);
    for (uint32_t id = 0; id < TRF_OTF2_PARAMETER_COUNT; id++)
        OTF2_GlobalDefWriter_WriteParameter(all->out, id, string(all, parameters[id]),
                                            OTF2_PARAMETER_TYPE_INT64);
}

static int32_t count_ranks(const trf_definitions *defs, int32_t named)
{
    int32_t ranks = TRF_MAX((int32_t)defs->ranks.count, named);
    for (size_t id = 0; id < defs->communicators.count; id++)
        for (uint32_t i = 0; i < defs->communicators.items[id].size; i++)
            ranks = TRF_MAX(ranks, defs->communicators.items[id].members[i] + 1);
    return ranks;
}

static void write_all(catalogue *all, const otf2_tally *total)
{
    int64_t start = all->writer->trace->start + all->writer->shift;
    OTF2_GlobalDefWriter_WriteClockProperties(all->out, 1000000000, (uint64_t)start,
                                              (uint64_t)TRF_MAX(total->end - start, 0),
                                              OTF2_UNDEFINED_TIMESTAMP);
    write_vocabulary(all);
    write_processes(all);
    write_locations(all);
    write_regions(all, total->bare_messages > 0);
    write_communicators(all);
    if (all->writer->has_copies)
        write_copy_window(all);
    write_metrics(all);
    write_properties(all);
}

bool trf_otf2_write_definitions(otf2_writer *writer, const otf2_tally *total)
{
    const trf_definitions *defs = &writer->trace->defs;
    catalogue all = {.writer = writer, .defs = defs, .ranks = count_ranks(defs, total->ranks)};
    if ((size_t)all.ranks > defs->locations.count + MAX_ABSENT_RANKS)
        return trf_fail(writer->log,
                        "%s: the trace names rank %d and has %zu timeline%s; OTF2 needs two files "
                        "for each rank that is absent, and the limit is %d such ranks",
                        writer->path, all.ranks - 1, defs->locations.count,
                        trf_plural(defs->locations.count), MAX_ABSENT_RANKS);
    /* A chunk must hold the largest group, at up to nine bytes a member. */
    uint64_t chunk = 10 * (uint64_t)TRF_MAX((size_t)all.ranks, defs->locations.count);
    chunk = TRF_MIN(TRF_MAX(chunk, OTF2_CHUNK_SIZE_MIN), OTF2_CHUNK_SIZE_MAX);
    if (!trf_otf2_check(writer, OTF2_Archive_SetDefChunkSize(writer->archive, chunk)) ||
        !trf_otf2_check(writer, OTF2_Archive_OpenDefFiles(writer->archive)))
        return false;
    all.out = OTF2_Archive_GetGlobalDefWriter(writer->archive);
    if (trf_otf2_check(writer, all.out ? OTF2_SUCCESS : OTF2_ERROR_MEM_FAULT))
        write_all(&all, total);
    trf_index_free(&all.strings);
    free(all.members.items);
    return trf_otf2_check(writer, OTF2_SUCCESS) &&
           trf_otf2_check(writer, OTF2_Archive_CloseDefFiles(writer->archive));
}
