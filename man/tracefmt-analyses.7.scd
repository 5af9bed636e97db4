tracefmt-analyses(7) "tracefmt"

# NAME

tracefmt-analyses - what load balance, efficiency, wait states, the critical path and root causes mean

# EXAMPLE

Three ranks run for 130 ms. Rank 0 sends to rank 1 at 50 ms, and rank 1 to rank 2 at 70 ms.
The second message takes 10 ms; sending takes no time.

```
ms      0     10              50      70  80      100         130
rank 0  |setup----------------|solve--------------|
rank 1  |setup|MPI_Recv-------|solve--|solve------|
rank 2  |setup|MPI_Recv-------------------|solve--------------|
```

*Load balance*
	The ranks compute for 100, 60 and 60 ms. The mean over the most is 73%.

*Efficiency*
	On an ideal network rank 2 would go on at 70 ms and end at 120. So transfer is
	120/130 = 92%, serialisation 100/120 = 83%, and parallel efficiency 73/130 = 56%.

*Wait states*
	Rank 1 waits 40 ms for a late sender, and rank 2 waits 60 ms. The other 10 ms of
	its receive are transfer.

*Critical path*
	Backwards from the end: _solve_ (50 ms) and _MPI_Recv_ (10) on rank 2, _solve_ on rank 1 (20),
	_setup_ on rank 0 (50). Speeding up _solve_ on rank 0 would gain nothing.

*Root causes*
	Rank 1 waited 40 ms because _setup_ took that much longer on rank 0: a short-term cost.
	Of rank 2's 60 ms, 20 are a short-term cost of _solve_ on rank 1. The other 40 are rank
	1's own wait, passed on: a long-term cost of _setup_ on rank 0.

# THE RUN

A thread's run lasts from its exit from *MPI_Init*, or else its first event, to its entry
into *MPI_Finalize*, or else its last event. The _runtime_ is from the first start to the
last end.

Each moment belongs to the innermost call, but an MPI call is charged for all that runs
inside it. _Computation_ is time outside MPI, less the tracer's own work. Device queues have
none, and a host that waits for a device counts as computing. A thread other than a rank's
first is idle outside any call, in a call that only spans its life, and while it waits for
other threads in a pthread call or an OpenMP barrier.

Load balance counts all threads. The other analyses follow the threads that call MPI, and see
no dependence between the threads of a rank. For the POP factors, the one of those that
computes most stands for its rank.

# LOAD BALANCE

_balance_ is the mean over the most. An outlier is a rank whose computation is further from
the median than both 3.5 scaled median absolute deviations and a tenth of the median.
Ranks of which no call or mark is recorded are left out.
Imbalance that moves between ranks cancels in the totals, and shows with *--by* _time_.

# EFFICIENCY

These are the factors of the POP centre of excellence, which takes 0.8 as acceptable. U is a
rank's computation, T the runtime, and T0 the runtime on an ideal network.

[[ *Factor*
:[ *Formula*
:[ *Low when*
|  load_balance
:  mean U / max U
:  some ranks have more work
|  serialisation
:  max U / T0
:  ranks work in turn
|  transfer
:  T0 / T
:  MPI itself takes time
|  communication
:  max U / T
:  either of the last two is
|  parallel
:  mean U / T
:  any is; it is the product of the first three

T0 comes from a replay in which all ranks start together and keep their time between MPI
calls, and the tracer's own work. A call ends as soon as the calls that it depends on have
started. A receive depends on its send; a send on the posting of its receive if it is
synchronous or over 32 KiB, and did not end before that; a collective as for the wait states
below.

Factors are left empty, with a note, if the trace cannot support them. All are if over 5% of
the run is missing or lies in receives and collectives outside any recorded call. Those that
need T0 are if MPI time without a cause could move it by over 10% of the run.

# WAIT STATES

A wait lies at the start of a call. It lasts until the moment below, or the end of the call.

[[ *Pattern*
:[ *Who waits*
:[ *Until*
|  late_sender
:  the call that completes a receive
:  its send starts
|  late_receiver
:  the call that completes a send
:  its receive is posted, if that is during the call
|  wait_barrier
:  all in a barrier
:  the last enters
|  wait_nxn
:  all in Allreduce, Allgather, Alltoall, Reduce_scatter
:  the last enters
|  late_broadcast
:  those who receive in Bcast, Scatter
:  the root enters
|  early_reduce
:  the root of Reduce, Gather
:  the last sender enters
|  early_scan
:  each in Scan, Exscan
:  the last lower rank enters
|  wait_finalize
:  all in *MPI_Finalize*
:  the last enters

A call that completes several messages is charged its longest wait, and a late receiver only
if it has no late sender. Test calls never wait, nor do buffered and ready sends and the send
of *MPI_Sendrecv*. Receives pair with sends in the order in which they were posted.

# CRITICAL PATH

The path is the chain of activity without waiting that sets the runtime. It is found
backwards from the last end. At a wait it moves to the rank that ended the wait, at that moment;
so transfer lies on the call that waited. It includes *MPI_Init* of the rank on which it starts.

_imbalance_s_ is a function's time on the path less its mean time on a rank, without waits. It
estimates what balancing the function would save, even where the imbalance moves.

Past 200,000 steps, short neighbours are joined and named after the longest.

# ROOT CAUSES

Each wait is charged to what caused it, from the last wait to the first. Let p wait for q.
Their stretches since they last met, in a barrier, an operation of all with all, or a wait of
one for the other, are compared. A function's _delay_ is how much longer q spent in it than p,
without waits. The wait is shared among those delays and q's own waits, in proportion.

What goes to a delay is a _short-term_ cost. What goes to a wait is passed on when its turn
comes, and ends as a _long-term_ cost. All costs add up to all waiting but _wait_finalize_.

# THE DIAGNOSIS

A run is called healthy if its parallel efficiency is 80% or more, its devices work for 80%
of it, no rank's record stops early, and no MPI calls were throttled or filtered out. If the
efficiency is less, the diagnosis names the factor that costs most time.

Each moment in which a rank does not compute is a loss, charged to one function. Losses are
divided by the number of ranks. Up to five of 2% of the run or more are listed.
A rank is named if it has over half of a loss, and 1.5 times an even share; a remark gives
its share if the rest is over 5% of the run. Where MPI calls are missing, no computation is blamed.

[[ *Finding*
:[ *Time*
|  waiting for computation
:  the waiting and the idleness at the end that the function causes
|  idle while others finish
:  the same, if it is mostly idleness
|  MPI transfer and overhead
:  the call's time without waits, and what that makes others lose
|  MPI time without a cause
:  the same, if the trace mostly cannot tell waiting from transfer
|  the tracer's own work
:  such as writing its buffer, and what that makes others lose
|  ranks start late
:  the time before a rank's run, and what that makes others lose

With one rank or no MPI the table shows where the time went, and with no host what the
devices did. Figures on devices are those of *trreport --deviceprofile*, for the average rank.

# WHAT A TRACE CANNOT TELL

MPI time has no cause, and is not counted as waiting, in these cases. A note gives its sum
if that is over 1% of the run.

- A message has only one end in the trace or the selection, or a collective lacks a member.
- The tracer recorded no root (TAU, MPE), or not which call posts a receive or completes a
  send (all but Score-P).
- Two receives from one peer with one tag were open at once, and the tracer does not tell which
  completed first (TAU). This is seen where their completions follow each other.
- The call is a probe, a test, *MPI_Alltoallv* or *MPI_Alltoallw*, or has to do with
  non-blocking collectives, one-sided transfers, files or new communicators.
- TAU records no communicators. Its collectives are taken as world-wide if all ranks show the
  same sequence and none creates a communicator; otherwise only if all ranks were in one at the
  same moment. Where TAU puts a barrier into a collective, all wait for the last.
- Pairings form a cycle, as when a tracer loses messages. One of them is left out.

# CLOCKS

An effect that seems to precede its cause shows that clocks disagree. They are repaired if
one is early by over 0.1% of the run, or if a rank's waiting could be off by over 1% of it.
Each wait is taken to be off by the worst such case, plus up to 100 us that latency may hide
in clocks not yet fitted. Notes say how far times moved, and what error is left. An error
below the latency shows nowhere, and moves time between waiting and transfer. The steps of
the path are on the repaired clocks; load balance and the figures on devices keep the
recorded ones.

If that shows in the opening of a long trace, about 130,000 events of communication, offset
and drift are fitted there and serve for the rest. Otherwise, or if too much error is left, the
trace is read again and repaired as by *trmerge --sync*, which takes several times as long.

# SOURCES

The wait states, the critical path, its imbalance and the costs of delays are those of Scalasca
2.6, but for functions in place of call paths. The factors are defined at
https://co-design.pop-coe.eu/metrics/.

# SEE ALSO

*trreport*(1), *trmerge*(1), *tracefmt*(7)
