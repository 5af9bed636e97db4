/* Says what was wrong with a .trc file, once for each kind of fault. */
#include "read/tau/file.h"

/* TAU's own adjustments step back by less than this. */
enum { HARMLESS_STEP_NS = 1000000 };

static uintmax_t byte_of(const trf_tau_file *file, trf_tau_fault fault)
{
    return fault.first_record * file->layout.bytes;
}

static void report_end(const trf_tau_file *file)
{
    trf_log *log = &file->trace->log;
    uint64_t size = file->blob->size;
    const trf_tau_thread *open = NULL;
    for (size_t i = file->threads.count; i-- > 0;)
        open = file->threads.items[i].is_closed ? open : &file->threads.items[i];
    if (size % file->layout.bytes)
        trf_damage(log, "%s: is cut off inside the record at byte %ju", file->blob->name,
                   (uintmax_t)(size - size % file->layout.bytes));
    else if (open && (file->is_per_thread || !file->dictionary->is_missing))
        trf_damage(log,
                   "%s: ends at byte %ju before rank %u, thread %u closed it: the job was killed, "
                   "or the file is cut",
                   file->blob->name, (uintmax_t)size, open->node, open->number);
}

void trf_tau_report_faults(const trf_tau_file *file)
{
    trf_log *log = &file->trace->log;
    const char *name = file->blob->name;
    report_end(file);
    if (file->undefined.count && !file->dictionary->is_missing)
        trf_damage(log,
                   "%s: byte %ju: event id %jd is not defined in %s (%ju such record%s skipped)",
                   name, byte_of(file, file->undefined), (intmax_t)file->undefined.detail,
                   file->dictionary->name, (uintmax_t)file->undefined.count,
                   trf_plural(file->undefined.count));
    if (file->corrupt.count)
        trf_damage(log,
                   "%s: byte %ju: a record is corrupt, or %s is of another trace (%ju such "
                   "record%s skipped)",
                   name, byte_of(file, file->corrupt), file->dictionary->name,
                   (uintmax_t)file->corrupt.count, trf_plural(file->corrupt.count));
    if (file->merged_copies.count)
        trf_damage(log,
                   "%s: byte %ju: tau_multimerge made corrupt message records of the device copies "
                   "(%ju skipped); read the unmerged files for them",
                   name, byte_of(file, file->merged_copies), (uintmax_t)file->merged_copies.count);
    if (file->spawned.count)
        trf_damage(log,
                   "%s: byte %ju: the program spawned processes, whose traces are missing and whom "
                   "TAU records as rank 0; the peer of %ju message record%s is not known",
                   name, byte_of(file, file->spawned), (uintmax_t)file->spawned.count,
                   trf_plural(file->spawned.count));
    if (file->foreign.count)
        trf_note(log,
                 "%s: byte %ju: a message record is of rank %jd, which is not among the inputs "
                 "(%ju skipped)",
                 name, byte_of(file, file->foreign), (intmax_t)file->foreign.detail,
                 (uintmax_t)file->foreign.count);
    if (file->backward.count)
        trf_say(log, file->backward.detail > HARMLESS_STEP_NS ? TRF_NOTE : TRF_REMARK,
                "%s: byte %ju: time steps back by %s; it is held still for %ju record%s", name,
                byte_of(file, file->backward), trf_show_time(file->backward.detail).text,
                (uintmax_t)file->backward.count, trf_plural(file->backward.count));
}
