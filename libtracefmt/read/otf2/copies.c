/* Device copies, which Score-P records as one-sided transfers on a window that is not MPI's. */
#include "read/otf2/decoder.h"

enum { MAX_OPEN_COPIES = 1024 };

static void begin_copy(otf2_decoder *decoder, uint64_t ticks, const otf2_location *from,
                       const otf2_location *to, otf2_copy copy)
{
    const otf2_archive *archive = decoder->archive;
    trf_role role = from->model.kind != TRF_DEVICE ? TRF_ROLE_COPY_IN
                    : to->model.kind != TRF_DEVICE ? TRF_ROLE_COPY_OUT
                                                   : TRF_ROLE_COPY_DEVICE;
    const otf2_location *host = role == TRF_ROLE_COPY_IN ? from : to;
    const otf2_location *device = role == TRF_ROLE_COPY_DEVICE ? decoder->source
                                  : role == TRF_ROLE_COPY_IN   ? to
                                                               : from;
    if (device->location == TRF_NONE || !trf_otf2_catch_up(decoder, ticks))
        return;
    decoder->ticks = ticks;
    copy.start = trf_otf2_time(decoder, ticks);
    copy.command.operation = (uint8_t)role;
    copy.command.location = device->location;
    copy.command.ref = archive->copy_functions[role];
    if (role != TRF_ROLE_COPY_DEVICE && host->location != TRF_NONE &&
        host->model.rank == device->model.rank) {
        /* The streams of a rank share its links. */
        copy.command.link = decoder->source->model.thread << 22 ^ decoder->copies_begun++;
        copy.command.flags = TRF_PAIRED;
        trf_event *launch = trf_otf2_emit(decoder, ticks, TRF_LAUNCH, 0);
        launch->location = host->location;
        launch->operation = (uint8_t)role;
        launch->value = copy.command.value;
        launch->link = copy.command.link;
        launch->flags = TRF_PAIRED;
    }
    if (decoder->copies.count == MAX_OPEN_COPIES) /* they are never completed */
        decoder->copies.count = 0;
    TRF_PUSH(archive->log, decoder->copies, copy);
}

static OTF2_CallbackCode transfer(otf2_decoder *decoder, uint64_t ticks, OTF2_RmaWinRef id,
                                  uint32_t rank, bool is_put, otf2_copy copy)
{
    const otf2_archive *archive = decoder->archive;
    const otf2_window *window = OTF2_FIND(archive, windows, id);
    const otf2_comm *comm = window ? OTF2_FIND(archive, comms, window->comm) : NULL;
    const otf2_location *remote = comm ? trf_otf2_location_in(archive, comm, rank) : NULL;
    const otf2_location *own = decoder->source;
    if (!remote || comm->communicator != TRF_NONE ||
        (own->model.kind != TRF_DEVICE && remote->model.kind != TRF_DEVICE))
        trf_otf2_sight(decoder, OTF2_SAW_ONE_SIDED,
                       "one-sided transfers between processes are not counted as messages");
    else if (decoder->kinds & TRF_COMMANDS)
        begin_copy(decoder, ticks, is_put ? own : remote, is_put ? remote : own, copy);
    return OTF2_CALLBACK_SUCCESS;
}

static otf2_copy copy_of(uint64_t bytes, uint64_t matching)
{
    return (otf2_copy){.matching = matching,
                       .command = {.kind = TRF_COMMAND, .value = trf_otf2_size(bytes)}};
}

static OTF2_CallbackCode on_put(OTF2_RECORD, OTF2_RmaWinRef window, uint32_t remote, uint64_t bytes,
                                uint64_t matching)
{
    return transfer(data, ticks, window, remote, true, copy_of(bytes, matching));
}

static OTF2_CallbackCode on_get(OTF2_RECORD, OTF2_RmaWinRef window, uint32_t remote, uint64_t bytes,
                                uint64_t matching)
{
    return transfer(data, ticks, window, remote, false, copy_of(bytes, matching));
}

static OTF2_CallbackCode on_complete(OTF2_RECORD, OTF2_RmaWinRef window, uint64_t matching)
{
    (void)window;
    otf2_decoder *decoder = data;
    OTF2_EACH (copy, decoder->copies) {
        if (copy->matching != matching)
            continue;
        trf_event *command = trf_otf2_emit(decoder, ticks, TRF_COMMAND, 0);
        copy->command.time = command->time;
        copy->command.duration = command->time - copy->start;
        *command = copy->command;
        const otf2_copy *last = &decoder->copies.items[--decoder->copies.count];
        memmove(copy, copy + 1, (size_t)(last - copy) * sizeof *copy);
        break;
    }
    return OTF2_CALLBACK_SUCCESS;
}

void trf_otf2_want_copies(const otf2_decoder *decoder, OTF2_EvtReaderCallbacks *callbacks)
{
    if (decoder->archive->is_ours || !(decoder->kinds & (TRF_COMMANDS | TRF_MESSAGES)))
        return;
    OTF2_ON(RmaPut, on_put);
    OTF2_ON(RmaGet, on_get);
    OTF2_ON(RmaOpCompleteBlocking, on_complete);
    OTF2_ON(RmaOpCompleteNonBlocking, on_complete);
}
