Ranks read different clocks, so a trace can show a message that arrives before it
is sent, or a rank that leaves a barrier before another enters it. Repair changes
only times, keeps the order of events within each rank, and leaves a trace in which
no effect precedes its cause as it is. It has three steps.

*Device queues*
	A command cannot start before its launch, nor end after a host call that waited
	for it. Such calls are a synchronisation of the whole device; as many calls of
	*clFinish* or a stream's synchronisation as the rank has queues; and a call that lasts
	once to twice as long as the copy of 100 us or more that it launched. A queue
	that breaks these bounds gets an offset and drift against its host. If the two
	kinds of bound contradict each other, only the launches count. From then on a
	rank's threads and queues share one clock.

*Offset and drift*
	For each pair of ranks, the shortest delays from cause to effect and the gaps
	between their exits from barriers are sampled over the run. Lines fitted to
	these give the drifts, up to 0.2%. Steady gaps give a first guess at the
	offsets, which then change as little as will make every delay positive. As far as
	those gaps leave room, the time of a round trip is shared equally among its legs.
	Where a few clocks are wrong, the others stay as they are.

*Controlled logical clock*
	What still comes too early is moved forward to just after its cause, and with it
	all that follows on that rank. Such a shift fades by 10 us a second. It is also
	spread over the time before it, 100 times its own length, as far as that moves
	no send past its receive.

A note says how many effects came too early, and how far times moved. A trace bounds
a clock only as tightly as its fastest messages do, so an error that puts nothing out
of order can remain. Messages that a tracer lost can make the rest pair wrongly, even
into a cycle that no clock can order. The cycle is then cut at its earliest receive,
which still runs backwards, and a note says so.

Repair needs about twice the trace's size in _TMPDIR_.
