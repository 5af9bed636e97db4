/* From regions, metric members and properties to functions, counters and metadata. */
#include <stdio.h>

#include "read/otf2/archive.h"

static bool is_device_paradigm(OTF2_Paradigm paradigm)
{
    return paradigm == OTF2_PARADIGM_CUDA || paradigm == OTF2_PARADIGM_OPENCL ||
           paradigm == OTF2_PARADIGM_HIP || paradigm == OTF2_PARADIGM_OPENACC;
}

static trf_role role_of(const otf2_archive *archive, const otf2_region *region, const char *name)
{
    bool artificial = region->role == OTF2_REGION_ROLE_ARTIFICIAL;
    if (region->paradigm == OTF2_PARADIGM_MPI)
        return TRF_ROLE_MPI;
    if ((artificial && strcasestr(name, "flush")) || strcmp(name, "EZTrace finalize") == 0)
        return TRF_ROLE_TRACER;
    if (region->runs_on_device) /* Score-P fills the gaps with an artificial "COMPUTE IDLE" */
        return artificial ? TRF_ROLE_LIFETIME : TRF_ROLE_KERNEL;
    if (is_device_paradigm(region->paradigm))
        return TRF_ROLE_DEVICE_API;
    /* Score-P's artificial regions of this paradigm are the program and its threads. */
    if (region->paradigm == OTF2_PARADIGM_MEASUREMENT_SYSTEM)
        return artificial ? TRF_ROLE_LIFETIME : TRF_ROLE_TRACER;
    /* EZTrace does not sign its archives. */
    return !archive->creator && strcmp(name, "Working") == 0 ? TRF_ROLE_LIFETIME : TRF_ROLE_USER;
}

static const char *group_of(const otf2_archive *archive, const otf2_region *region, trf_role role)
{
    static const char *const paradigms[] = {
        [OTF2_PARADIGM_OPENMP] = "OpenMP",   [OTF2_PARADIGM_CUDA] = "CUDA",
        [OTF2_PARADIGM_PTHREAD] = "Pthread", [OTF2_PARADIGM_OMPSS] = "OmpSs",
        [OTF2_PARADIGM_GASPI] = "GASPI",     [OTF2_PARADIGM_UPC] = "UPC",
        [OTF2_PARADIGM_SHMEM] = "SHMEM",     [OTF2_PARADIGM_OPENACC] = "OpenACC",
        [OTF2_PARADIGM_OPENCL] = "OpenCL",   [OTF2_PARADIGM_HIP] = "HIP",
        [OTF2_PARADIGM_KOKKOS] = "Kokkos"};
    if (region->group_name != TRF_NONE)
        return trf_otf2_text(archive, region->group_name);
    if (role == TRF_ROLE_TRACER)
        return "Tracer";
    return region->paradigm < TRF_COUNT_OF(paradigms) && paradigms[region->paradigm]
               ? paradigms[region->paradigm]
               : "Application";
}

/* Undoes TRF_OTF2_DESCRIPTION. */
static void read_description(const otf2_archive *archive, const otf2_region *region,
                             trf_function *function)
{
    const char *text = archive->is_ours ? trf_otf2_text(archive, region->description) : NULL;
    const char *colour = text ? strstr(text, " #") : NULL;
    if (!colour)
        return;
    for (trf_role role = 0; role < TRF_ROLE_COUNT; role++)
        if (trf_span_is((trf_span){text, (size_t)(colour - text)}, trf_role_name(role)))
            function->role = role;
    function->colour = (uint32_t)strtoul(colour + 2, NULL, 16);
    function->throttled = trf_ends_with(text, TRF_OTF2_THROTTLED);
}

void trf_otf2_number_regions(otf2_archive *archive)
{
    OTF2_EACH (region, archive->regions) {
        trf_function described = {0};
        read_description(archive, region, &described);
        region->is_mark = described.role == TRF_ROLE_MARK;
        region->function = (uint32_t)(region - archive->regions.items);
    }
    archive->flush_function = archive->pause_mark = TRF_NONE;
}

static void define_region(otf2_archive *archive, otf2_region *region)
{
    const char *name = trf_otf2_text(archive, region->name);
    const char *file = trf_otf2_text(archive, region->file);
    trf_function function = {.name = name ? name : ""};
    function.role = role_of(archive, region, function.name);
    read_description(archive, region, &function);
    function.group = group_of(archive, region, function.role);
    char source[PATH_MAX];
    if (file && region->line && region->line != OTF2_UNDEFINED_UINT32) {
        snprintf(source, sizeof source, "%s:%u", file, region->line);
        function.source = source;
    } else if (function.role != TRF_ROLE_MPI) { /* whose file is always "MPI" */
        function.source = file;
    }
    region->function = trf_define_function(&archive->trace->defs, function);
}

static void name_groups(otf2_archive *archive)
{
    OTF2_EACH (group, archive->groups) {
        for (uint32_t i = 0; group->type == OTF2_GROUP_TYPE_REGIONS && i < group->size; i++) {
            otf2_region *region = OTF2_FIND(archive, regions, group->members[i]);
            if (region)
                region->group_name = group->name;
        }
    }
}

static bool has_device_window(const otf2_archive *archive)
{
    OTF2_EACH (window, archive->windows) {
        const otf2_comm *comm = OTF2_FIND(archive, comms, window->comm);
        if (comm && comm->communicator == TRF_NONE)
            return true;
    }
    return false;
}

bool trf_otf2_define_functions(otf2_archive *archive)
{
    static const char *const copies[] = {[TRF_ROLE_COPY_IN] = "Copy to device",
                                         [TRF_ROLE_COPY_OUT] = "Copy from device",
                                         [TRF_ROLE_COPY_DEVICE] = "Copy between devices"};
    trf_definitions *defs = &archive->trace->defs;
    name_groups(archive);
    OTF2_EACH (region, archive->regions)
        define_region(archive, region);
    if (archive->is_ours) /* it has regions for these, if it needs them */
        return !trf_failed(archive->log);
    archive->flush_function = trf_define_function(
        defs,
        (trf_function){.name = "TRACE BUFFER FLUSH", .group = "Tracer", .role = TRF_ROLE_TRACER});
    archive->pause_mark = trf_define_function(
        defs, (trf_function){.name = TRF_PAUSE_MARK, .group = "Tracer", .role = TRF_ROLE_MARK});
    for (trf_role role = TRF_ROLE_COPY_IN; trf_is_copy(role) && has_device_window(archive); role++)
        archive->copy_functions[role] = trf_define_function(
            defs, (trf_function){.name = copies[role], .group = "Device", .role = role});
    return !trf_failed(archive->log);
}

bool trf_otf2_define_counters(otf2_archive *archive)
{
    OTF2_EACH (member, archive->members) {
        const char *name = trf_otf2_text(archive, member->name);
        member->counter = trf_define_counter(
            &archive->trace->defs, (trf_counter){.name = name ? name : "",
                                                 .unit = trf_otf2_text(archive, member->unit),
                                                 .is_real = member->is_real,
                                                 .accumulates = member->accumulates});
    }
    return !trf_failed(archive->log);
}

/* False if it is plain metadata. */
static bool take_own_property(otf2_archive *archive, const char *key, const char *value)
{
    int64_t start = 0;
    if (strcmp(key, TRF_OTF2_DAMAGE) == 0) {
        trf_damage(archive->log, "%s: was made from damaged input: %s", archive->anchor, value);
        return true;
    }
    if (strcmp(key, TRF_OTF2_START) != 0 || !trf_parse_integer(trf_span_of(value), &start) ||
        start < -TRF_TIME_LIMIT || start > TRF_TIME_LIMIT)
        return false;
    archive->origin = TRF_MIN(start, 0);
    trf_starts_by(archive->trace, start);
    return true;
}

bool trf_otf2_define_metadata(otf2_archive *archive)
{
    trf_definitions *defs = &archive->trace->defs;
    if (archive->creator && !archive->is_ours)
        trf_define_metadata(defs, TRF_UNKNOWN, trf_span_of("Creator"),
                            trf_span_of(archive->creator));
    OTF2_EACH (property, archive->properties) {
        const otf2_process *process = OTF2_FIND(archive, processes, property->process);
        const char *key = trf_otf2_text(archive, property->key);
        const char *value = trf_otf2_text(archive, property->value);
        if (key && !(archive->is_ours && value && take_own_property(archive, key, value)))
            trf_define_metadata(defs, process ? process->rank : TRF_UNKNOWN, trf_span_of(key),
                                trf_span_of(value ? value : ""));
    }
    return !trf_failed(archive->log);
}
