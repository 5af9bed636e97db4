/* Copies the global definitions out of libotf2. They may refer to later ones, so nothing is
 * resolved here. */
#include <math.h>

#include "read/otf2/archive.h"

/* libotf2 fixes the parameters of its callbacks. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static OTF2_CallbackCode verdict(const otf2_archive *archive)
{
    return trf_failed(archive->log) ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode enlist(otf2_archive *archive, const void *sort, size_t count, uint64_t id)
{
    if (count > 4 * (size_t)TRF_MAX_DEFINITIONS)
        trf_fail(archive->log, "%s.def: has more than the limit of %d definitions of one sort",
                 archive->stem, 4 * TRF_MAX_DEFINITIONS);
    else if (id != count - 1)
        trf_index_put(archive->log, &archive->sparse_ids, (trf_key){(uintptr_t)sort, id},
                      (uint32_t)count - 1);
    return verdict(archive);
}

/* The first definition of an id holds. */
#define ADD(data, sort, self, ...)                                                    \
    __extension__({                                                                   \
        otf2_archive *owner = (data);                                                 \
        !OTF2_FIND(owner, sort, self) &&                                              \
                TRF_PUSH(owner->log, owner->sort,                                     \
                         (__typeof__(*owner->sort.items)){.id = (self), __VA_ARGS__}) \
            ? enlist(owner, &owner->sort, owner->sort.count, self)                    \
            : verdict(owner);                                                         \
    })

static const void *copy_of(otf2_archive *archive, const void *data, size_t size)
{
    return trf_arena_copy(archive->log, &archive->arena, data, size);
}

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset, uint64_t length,
                                  uint64_t date)
{
    ((otf2_archive *)data)->ticks_per_second = resolution;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef self, const char *text)
{
    return ADD(data, strings, self, .text = copy_of(data, text, strlen(text) + 1));
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef self, OTF2_StringRef name,
                                 OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent)
{
    return ADD(data, nodes, self, .name = name, .class_name = class_name, .parent = parent);
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef self, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator)
{
    return ADD(data, processes, self, .node = node, .rank = TRF_UNKNOWN,
               .creator = type == OTF2_LOCATION_GROUP_TYPE_PROCESS ? TRF_NONE : creator);
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t records,
                                     OTF2_LocationGroupRef process)
{
    if (self == OTF2_UNDEFINED_LOCATION) /* libotf2 would abort on being asked for it */
        return OTF2_CALLBACK_SUCCESS;
    trf_location_kind kind = type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? TRF_DEVICE
                             : type == OTF2_LOCATION_TYPE_METRIC           ? TRF_SENSOR
                                                                           : TRF_THREAD;
    return ADD(data, locations, self, .name = name, .process = process, .claimed_records = records,
               .model = {.rank = TRF_UNKNOWN, .kind = kind});
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
                                   uint32_t last_line)
{
    return ADD(data, regions, self, .role = role, .paradigm = paradigm, .name = name,
               .description = description, .file = file, .line = line, .group_name = TRF_NONE);
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef self, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t size, const uint64_t *members)
{
    members = copy_of(data, members, size * sizeof *members);
    /* Kept apart, because EZTrace gives this group and the world's the same id. */
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
        return ADD(data, location_lists, paradigm, .size = size, .members = members);
    return ADD(data, groups, self, .name = name, .type = type, .paradigm = paradigm, .flags = flags,
               .size = size, .members = members);
}

static OTF2_CallbackCode on_inter_comm(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                       OTF2_GroupRef first, OTF2_GroupRef second,
                                       OTF2_CommRef common, OTF2_CommFlag flags)
{
    return ADD(data, comms, self, .name = name, .groups = {first, second},
               .communicator = TRF_NONE);
}

static OTF2_CallbackCode on_comm(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags)
{
    return on_inter_comm(data, self, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_window(void *data, OTF2_RmaWinRef self, OTF2_StringRef name,
                                   OTF2_CommRef comm, OTF2_RmaWinFlag flags)
{
    return ADD(data, windows, self, .comm = comm);
}

static OTF2_CallbackCode on_member(void *data, OTF2_MetricMemberRef self, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType type,
                                   OTF2_MetricMode mode, OTF2_Type value_type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    return ADD(data, members, self, .name = name, .unit = unit,
               .is_real = value_type == OTF2_TYPE_DOUBLE || exponent,
               .accumulates = (mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ACCUMULATED,
               .scale = pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent));
}

static OTF2_CallbackCode on_class(void *data, OTF2_MetricRef self, uint8_t size,
                                  const OTF2_MetricMemberRef *members,
                                  OTF2_MetricOccurrence occurrence, OTF2_RecorderKind recorder)
{
    return ADD(data, metrics, self, .instance_of = TRF_NONE, .size = size,
               .members = copy_of(data, members, size * sizeof *members));
}

static OTF2_CallbackCode on_instance(void *data, OTF2_MetricRef self, OTF2_MetricRef metric_class,
                                     OTF2_LocationRef recorder, OTF2_MetricScope scope_type,
                                     uint64_t scope)
{
    return ADD(data, metrics, self, .instance_of = metric_class);
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef self, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef line, OTF2_CallingContextRef parent)
{
    return ADD(data, contexts, self, .region = region, .parent = parent);
}

static OTF2_CallbackCode on_process_property(void *data, OTF2_LocationGroupRef process,
                                             OTF2_StringRef key, OTF2_Type type,
                                             OTF2_AttributeValue value)
{
    otf2_archive *archive = data;
    if (type == OTF2_TYPE_STRING)
        TRF_PUSH(archive->log, archive->properties, (otf2_property){process, key, value.stringRef});
    return verdict(archive);
}

static OTF2_CallbackCode on_node_property(void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef key,
                                          OTF2_Type type, OTF2_AttributeValue value)
{
    const otf2_node *node = OTF2_FIND((otf2_archive *)data, nodes, id);
    return node && node->parent == OTF2_UNDEFINED_SYSTEM_TREE_NODE
               ? on_process_property(data, OTF2_UNDEFINED_LOCATION_GROUP, key, type, value)
               : OTF2_CALLBACK_SUCCESS;
}

// NOLINTEND(misc-unused-parameters)

static bool read_all(otf2_archive *archive, OTF2_GlobalDefReader *reader)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
#define ON(record, function) \
    OTF2_GlobalDefReaderCallbacks_Set##record##Callback(callbacks, function)
    ON(ClockProperties, on_clock);
    ON(String, on_string);
    ON(SystemTreeNode, on_node);
    ON(SystemTreeNodeProperty, on_node_property);
    ON(LocationGroup, on_process);
    ON(LocationGroupProperty, on_process_property);
    ON(Location, on_location);
    ON(Region, on_region);
    ON(Group, on_group);
    ON(Comm, on_comm);
    ON(InterComm, on_inter_comm);
    ON(RmaWin, on_window);
    ON(MetricMember, on_member);
    ON(MetricClass, on_class);
    ON(MetricInstance, on_instance);
    ON(CallingContext, on_context);
    OTF2_ErrorCode code = OTF2_GlobalDefReader_SetCallbacks(reader, callbacks, archive);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0;
    /* No record is shorter than two bytes; reading on would be libotf2's endless loop. */
    uint64_t most = archive->definition_bytes / 2;
    return !code && !OTF2_Reader_ReadGlobalDefinitions(archive->reader, reader, most, &count) &&
           count < most;
}

bool trf_otf2_collect_definitions(otf2_archive *archive)
{
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(archive->reader);
    if (!reader || !read_all(archive, reader))
        trf_fail(archive->log, "%s.def: the definitions cannot be read: %s", archive->stem,
                 trf_otf2_cause());
    if (reader)
        OTF2_Reader_CloseGlobalDefReader(archive->reader, reader);
    return !trf_failed(archive->log);
}

void trf_otf2_free_definitions(otf2_archive *archive)
{
    void *arrays[] = {
        archive->strings.items,        archive->nodes.items,   archive->processes.items,
        archive->locations.items,      archive->regions.items, archive->groups.items,
        archive->location_lists.items, archive->comms.items,   archive->windows.items,
        archive->members.items,        archive->metrics.items, archive->contexts.items,
        archive->properties.items};
    for (size_t i = 0; i < TRF_COUNT_OF(arrays); i++)
        free(arrays[i]);
    trf_index_free(&archive->sparse_ids);
    trf_arena_free(&archive->arena);
}
