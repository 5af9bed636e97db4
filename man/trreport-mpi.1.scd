trreport-mpi(1) "tracefmt"

# NAME

trreport-mpi - profile a trace in the processes of an MPI job

# SYNOPSIS

mpirun -n _N_ *trreport-mpi* _REPORT_... [_OPTION_...] _TRACE_...

# DESCRIPTION

For a trace that is too large to copy from the cluster. It takes the options of
*trreport*(1) and writes the same bytes, for any _N_. Process 0 writes the result, says
what any process found wrong, and gives the exit status.

These reports run this way: *--functionprofile*, *--callpaths*, *--messageprofile*,
*--latency*, *--collopprofile*, *--loadbalance*, *--deviceprofile*, *--deviceusage*,
*--devicewaits* and *--devicegaps*. The others, and *--html*, are refused.

All processes must see the same files under the same names, and run on one kind of
machine. A pipe cannot be read.

The message and device reports pass their events through temporary files. Set *TMPDIR*
to a folder on each node. *--jobs* counts the threads of each process; with a process on
every core, give *--jobs 1*.

# SHARING

Every process reads all definitions. The parts of the trace are then divided, and each
process reads the events of its own. Processes beyond the number of parts read nothing.

[[ *Format*
:[ *A part is*
:[ *Every process also reads*
|  TAU
:  a .trc file
:  merged files, and those of ranks with devices
|  OTF2
:  a location
:  the locations of devices
|  STF
:  a process
:  messages and collectives, if a report needs them
|  CLOG2
:  a file
:  every file
|  .trs
:  a file
:  nothing more

A gzipped TAU, STF or CLOG2 file is unpacked by every process. One process does all the
work, and says so, if there is only one part, as in a merged file, a GPU log or STF's
messages alone; or if a device report is given a selection.

@include exit-status

# EXAMPLES

```
mpirun -n 64 trreport-mpi --functionprofile --loadbalance -o report.txt run/
srun trreport-mpi --messageprofile --csv run/traces.otf2 > messages.csv
```

# SEE ALSO

*trreport*(1), *tracefmt*(7)
