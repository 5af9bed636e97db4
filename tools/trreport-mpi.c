/* trreport in the processes of an MPI job. Process 0 alone speaks and gives the exit status. MPI's
 * default error handler ends the job, so no call here returns a failure. */
#include <err.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/tool.h"

static bool has_voted;

/* MPI's own waits spin, which starves the other end where processes outnumber the cores. */
static void yield_until_done(MPI_Request request)
{
    MPI_Status status;
    for (int is_done = 0; MPI_Request_get_status(request, &is_done, &status), !is_done;)
        sched_yield();
}

static void send_piece(void *context, uint32_t to, const void *piece, size_t size)
{
    (void)context;
    MPI_Request request;
    MPI_Isend(piece, (int)size, MPI_BYTE, (int)to, 0, MPI_COMM_WORLD, &request);
    yield_until_done(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static size_t receive_piece(void *context, uint32_t from, void *piece)
{
    (void)context;
    MPI_Request request;
    MPI_Status status;
    int size = 0;
    MPI_Irecv(piece, TRF_PIECE_BYTES, MPI_BYTE, (int)from, 0, MPI_COMM_WORLD, &request);
    yield_until_done(request);
    MPI_Wait(&request, &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    return (size_t)size;
}

static bool all_go_on(bool goes_on)
{
    int own = goes_on;
    int all = 0;
    has_voted = true;
    MPI_Allreduce(&own, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return all;
}

/* argp exits by itself, after --help or a usage error. */
static void leave_job(void)
{
    if (!has_voted)
        all_go_on(false);
    fflush(stdout); /* a launcher may kill all as soon as one has ended */
    MPI_Finalize();
}

static trf_team join_job(int *argc, char ***argv)
{
    int threading = 0;
    int rank = 0;
    int size = 0;
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    atexit(leave_job);
    return (trf_team){.member = (uint32_t)rank,
                      .size = (uint32_t)size,
                      .send = send_piece,
                      .receive = receive_piece};
}

static report_command parse(int argc, char **argv, bool speaks)
{
    FILE *own_out = stdout;
    FILE *own_err = stderr;
    FILE *nowhere = speaks ? NULL : fopen("/dev/null", "we");
    if (nowhere)
        stdout = stderr = nowhere;
    report_command command =
        start_report_tool("Profile a trace in the processes of an MPI job.", argc, argv);
    if (command.html)
        errx(TRF_FAILED, "the HTML page cannot be made in several processes yet; use trreport");
    if (!all_go_on(true))
        errx(TRF_FAILED, "another process did not take its command line");
    stdout = own_out;
    stderr = own_err;
    if (nowhere)
        fclose(nowhere);
    return command;
}

int main(int argc, char **argv)
{
    watch_signals(); /* before MPI starts threads, which must not take them */
    trf_team team = join_job(&argc, &argv);
    report_command command = parse(argc, argv, team.member == 0);
    if (team.member)
        trf_set_progress(tool.trace, NULL, NULL);
    trf_report *report = trf_report_run_in_team(tool.trace, command.names, &command.tables, &team);
    if (!team.member)
        return tool_report(report);
    trf_trace_free(tool.trace);
    return TRF_OK;
}
