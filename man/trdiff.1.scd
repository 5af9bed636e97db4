trdiff(1) "tracefmt"

# NAME

trdiff - say what changed between runs, or how a program scales

# SYNOPSIS

*trdiff* [_OPTION_...] _BEFORE_ _AFTER_

*trdiff* [_OPTION_...] _RUN_ _RUN_ _RUN_...

# DESCRIPTION

Each argument is one run: a file, a folder, or *-* for standard input. The runs may be
in different formats. Merge a run of several files that have no folder of their own:
*<(trmerge* _FILE_...*)*.

Times of functions, computation, MPI and waiting are those of the mean rank, so that they
compare with the run time at any number of ranks. Functions are lined up by name.
*trreport*(1) defines the figures.

# TWO RUNS

The tables, under their names in JSON. Lists hold only what changed, the largest change
first. _growth_ is the change as a share of the value before, and is empty if that was 0.

_times_
	_runtime_s_, _compute_s_, _mpi_s_, _wait_s_ and _ideal_runtime_s_, and _span_s_ from
	the first event to the last. _wait_s_ includes the wait at *MPI_Finalize*, which
	_mpi_s_ does not.

_functions_
	Exclusive time and calls, and the change in inclusive time.

_waiting_
	Wait states, by pattern and function.

_efficiency_
	_parallel_, _load_balance_, _communication_, _serialisation_ and _transfer_.

_volume_, _traffic_
	All _messages_ and _bytes_, and those of each sender and receiver.

_limits_
	With *--fail-above*, a verdict for each limit: _ok_, _noise_ or _exceeded_. In CSV and
	JSON, its times are in seconds.

# SCALING

Three runs or more must have at least three different numbers of ranks. Runs with the
same number are repeats, and all enter the fits.

_scaling_
	The _speedup_ of each run against those with the fewest ranks, and its share of the
	ideal speed-up. If Amdahl's law fits the run times (R squared above 0.9), the text
	gives the run time that no number of ranks gets below.

_functionscaling_
	Each function's exclusive time on the fewest ranks (_first_s_) and on the most
	(_last_s_), and how much of the latter is more than ideal scaling would leave
	(_excess_s_), the largest first. The text names the first function as what holds back
	scaling, if its excess is over 5% of the run time.

	_exponent_ is from a least-squares fit of log time to log ranks; the ideal is -1, or
	0 with *--weak*. The _trend_ is _scales_ up to 0.2 above the ideal, _constant_ within
	0.2 of 0, _scales partly_ between those, and _grows_ beyond. A low _r_squared_ says
	that no power fits.

# OPTIONS

*--fail-above* [_NAME_*=*]_N_*%*
	Give status 1 if the run time grew by more than _N_ percent and by more than the
	noise floor. _NAME_ chooses a figure of the tables _times_, _efficiency_ or _volume_,
	or a function, which is judged by its inclusive time. An efficiency is judged by its
	fall. May be repeated. A name that neither run has, or a figure that a trace cannot
	tell, is an error.

*--noise-floor* _TIME_
	A time that grew by no more than this passes; the default is 1ms. So does an
	efficiency whose fall, times the later run time, is no more. Messages and bytes have
	no noise floor. Set it above the spread of repeated runs on your machine.

*--weak*
	Judge scaling as weak: the work grows with the ranks, and the ideal time is constant.

*--top* _N_
	Keep the first _N_ rows of each list. Text keeps 10 by default, CSV and JSON all.

@include style-options

@include input-options

# SELECTION

The same selection is made in every run.

@include selection-options

# EXIT STATUS

*0*
	Done, and no limit is exceeded.

*1*
	A limit is exceeded, an input was damaged and only its whole part was used, or a run
	called *MPI_Init* and ended before *MPI_Finalize*, as *trcheck*(1) judges that.

*2*
	No result.

# EXAMPLES

```
trdiff yesterday/ today.clog2
trdiff --fail-above 10% --fail-above MPI_Allreduce=25% --noise-floor 50ms base/ new/
trdiff run-16/ run-64/ run-256/
```

# SEE ALSO

*trreport*(1), *tracefmt*(7)
