/* otf2case FOLDER NAME: writes FOLDER/traces.otf2 with records that no recorded archive has.
 * One rank with a host thread and a device stream; a tick is a microsecond. */
#include <otf2/otf2.h>
#include <stdio.h>
#include <string.h>

enum { MAIN, SOLVE, WAIT, KERNEL, REGION_COUNT };
enum { HOST, DEVICE };
enum { WORLD, DEVICES };
enum { IN_MAIN, IN_SOLVE, IN_SOLVE_AGAIN, IN_WAIT }; /* calling contexts */

static void flush(OTF2_EvtWriter *host, OTF2_EvtWriter *device)
{
    (void)device;
    OTF2_EvtWriter_Enter(host, NULL, 0, MAIN);
    OTF2_EvtWriter_BufferFlush(host, NULL, 10, 40);
    OTF2_EvtWriter_Enter(host, NULL, 10, SOLVE);
    OTF2_EvtWriter_Leave(host, NULL, 50, SOLVE);
    OTF2_EvtWriter_Leave(host, NULL, 60, MAIN);
}

static void contexts(OTF2_EvtWriter *host, OTF2_EvtWriter *device)
{
    (void)device;
    OTF2_EvtWriter_CallingContextSample(host, NULL, 0, IN_SOLVE, 3, 0);
    OTF2_EvtWriter_CallingContextSample(host, NULL, 10, IN_SOLVE_AGAIN, 1, 0); /* the same call */
    OTF2_EvtWriter_CallingContextSample(host, NULL, 20, IN_SOLVE, 2, 0);       /* another */
    OTF2_EvtWriter_CallingContextEnter(host, NULL, 30, IN_WAIT, 2);
    OTF2_EvtWriter_CallingContextLeave(host, NULL, 35, IN_WAIT);
    OTF2_EvtWriter_CallingContextSample(host, NULL, 40, IN_MAIN, 1, 0);
    OTF2_EvtWriter_CallingContextSample(host, NULL, 50, IN_MAIN, 0, 0);
}

/* The two requests differ only above bit 32. */
static void cancel(OTF2_EvtWriter *host, OTF2_EvtWriter *device)
{
    (void)device;
    const uint64_t first = 0x100000040;
    const uint64_t second = 0x200000040;
    OTF2_EvtWriter_MpiIsend(host, NULL, 0, 0, WORLD, 5, 1000, first);
    OTF2_EvtWriter_MpiIsend(host, NULL, 10, 0, WORLD, 5, 7, second);
    OTF2_EvtWriter_MpiRequestCancelled(host, NULL, 20, first);
    OTF2_EvtWriter_MpiRecv(host, NULL, 30, 0, WORLD, 5, 7);
    OTF2_EvtWriter_MpiIsendComplete(host, NULL, 40, second);
}

static void device_work(OTF2_EvtWriter *host, OTF2_EvtWriter *device)
{
    OTF2_Type type = OTF2_TYPE_UINT64;
    OTF2_EvtWriter_Metric(host, NULL, 0, 0, 1, &type, &(OTF2_MetricValue){.unsigned_int = 1500});
    OTF2_EvtWriter_RmaGet(device, NULL, 10, 0, HOST, 4096, 42);
    OTF2_EvtWriter_RmaOpCompleteBlocking(device, NULL, 15, 0, 42);
    OTF2_EvtWriter_Enter(device, NULL, 20, KERNEL);
    OTF2_EvtWriter_Leave(device, NULL, 30, KERNEL);
    OTF2_EvtWriter_RmaPut(device, NULL, 40, 0, HOST, 512, 42);
    OTF2_EvtWriter_RmaOpCompleteBlocking(device, NULL, 42, 0, 42);
}

static void undefined(OTF2_EvtWriter *host, OTF2_EvtWriter *device)
{
    (void)device;
    OTF2_EvtWriter_Enter(host, NULL, 0, MAIN);
    OTF2_EvtWriter_Leave(host, NULL, 10, MAIN);
    OTF2_EvtWriter_Enter(host, NULL, 20, 99);
}

static void renamed_tasks(OTF2_EvtWriter *host, OTF2_EvtWriter *device)
{
    (void)device;
    OTF2_EvtWriter_Enter(host, NULL, 0, MAIN);
    OTF2_EvtWriter_Leave(host, NULL, 10, SOLVE);
    OTF2_EvtWriter_Enter(host, NULL, 50, SOLVE);
    OTF2_EvtWriter_Leave(host, NULL, 55, SOLVE);
}

static void define_calls(OTF2_GlobalDefWriter *out)
{
    for (uint32_t id = 0; id < REGION_COUNT; id++)
        OTF2_GlobalDefWriter_WriteRegion(out, id, id + 1, id + 1, 0, OTF2_REGION_ROLE_FUNCTION,
                                         id == KERNEL ? OTF2_PARADIGM_CUDA : OTF2_PARADIGM_USER, 0,
                                         0, 0, 0);
    const uint32_t none = OTF2_UNDEFINED_UINT32;
    OTF2_GlobalDefWriter_WriteCallingContext(out, IN_MAIN, MAIN, none, none);
    OTF2_GlobalDefWriter_WriteCallingContext(out, IN_SOLVE, SOLVE, none, IN_MAIN);
    OTF2_GlobalDefWriter_WriteCallingContext(out, IN_SOLVE_AGAIN, SOLVE, none, IN_MAIN);
    OTF2_GlobalDefWriter_WriteCallingContext(out, IN_WAIT, WAIT, none, IN_SOLVE);
}

static void define(OTF2_GlobalDefWriter *out)
{
    static const char *const strings[] = {"", "main", "solve", "MPI_Wait", "scale", "power", "W"};
    static const uint64_t both[] = {HOST, DEVICE};
    const uint32_t none = OTF2_UNDEFINED_UINT32;
    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000, 0, 100, OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t id = 0; id < sizeof strings / sizeof *strings; id++)
        OTF2_GlobalDefWriter_WriteString(out, id, strings[id]);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, 0, 0, none);
    OTF2_GlobalDefWriter_WriteLocationGroup(out, 0, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, none);
    OTF2_GlobalDefWriter_WriteLocationGroup(out, 1, 0, OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 0, 0);
    OTF2_GlobalDefWriter_WriteLocation(out, HOST, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 0, 0);
    OTF2_GlobalDefWriter_WriteLocation(out, DEVICE, 0, OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, 0, 1);
    define_calls(out);
    for (uint32_t comm = WORLD; comm <= DEVICES; comm++) {
        OTF2_Paradigm paradigm = comm == WORLD ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_CUDA;
        OTF2_GlobalDefWriter_WriteGroup(out, 2 * comm, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm,
                                        0, comm + 1, both);
        OTF2_GlobalDefWriter_WriteGroup(out, 2 * comm + 1, 0, OTF2_GROUP_TYPE_COMM_GROUP, paradigm,
                                        0, comm + 1, both);
        OTF2_GlobalDefWriter_WriteComm(out, comm, 0, 2 * comm + 1, none, 0);
    }
    OTF2_GlobalDefWriter_WriteRmaWin(out, 0, 0, DEVICES, 0);
    OTF2_GlobalDefWriter_WriteMetricMember(out, 0, 5, 0, OTF2_METRIC_TYPE_OTHER,
                                           OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_UINT64,
                                           OTF2_BASE_DECIMAL, -3, 6);
    OTF2_GlobalDefWriter_WriteMetricClass(out, 0, 1, &(OTF2_MetricMemberRef){0},
                                          OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
}

static OTF2_FlushType always(void *unused, OTF2_FileType type, OTF2_LocationRef location,
                             void *caller, bool is_final)
{
    (void)unused, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

static int write_case(const char *folder, void (*record)(OTF2_EvtWriter *, OTF2_EvtWriter *))
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always};
    OTF2_Archive *archive =
        OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!archive || OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL) ||
        OTF2_Archive_SetSerialCollectiveCallbacks(archive) || OTF2_Archive_OpenEvtFiles(archive))
        return 2;
    if (record == renamed_tasks)
        OTF2_Archive_SetCreator(archive, "APEX version 1.2.0");
    record(OTF2_Archive_GetEvtWriter(archive, HOST), OTF2_Archive_GetEvtWriter(archive, DEVICE));
    define(OTF2_Archive_GetGlobalDefWriter(archive));
    return OTF2_Archive_Close(archive) ? 2 : 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*record)(OTF2_EvtWriter *host, OTF2_EvtWriter *device);
    } cases[] = {{"flush", flush},        {"contexts", contexts},  {"cancel", cancel},
                 {"device", device_work}, {"apex", renamed_tasks}, {"undefined", undefined}};
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[2], cases[i].name) == 0)
            return write_case(argv[1], cases[i].record);
    fputs("usage: otf2case FOLDER flush|contexts|cancel|device|apex|undefined\n", stderr);
    return 2;
}
