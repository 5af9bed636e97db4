*--diagnosis*
	One screen: a verdict, then the largest losses with _finding_, _loss_s_, _share_, _rank_,
	_function_ and the _command_ that shows more. CSV and JSON hold only that table.
	*tracefmt-analyses*(7) defines its figures and those of the next five reports.

*--loadbalance*
	_rank_, _compute_s_, _mpi_s_, and as text their spread and outliers. *--by* _thread_ or
	_node_ regroups it. *--by* _function_ gives _mean_s_, _min_s_, _max_s_, _stddev_s_,
	_busiest_rank_ and _balance_ over the ranks. *--by* _time_ gives up to 64 periods, with
	_start_s_, _end_s_, _mean_compute_s_, _max_compute_s_, _busiest_rank_ and _balance_.

*--efficiency*
	The POP factors, as _metric_ and _value_: _runtime_s_, _ideal_runtime_s_, _load_balance_,
	_communication_, _serialisation_, _transfer_ and _parallel_.

*--waitstates*
	_pattern_, _rank_, _function_, _count_, _wait_s_. *--by* _function_ adds up the ranks.

*--criticalpath*
	_rank_, _function_, _time_s_, _share_. *--by* _function_ adds up the ranks and gives
	_imbalance_s_. *--by* _step_ lists the path: _rank_, _thread_, _function_, _start_s_,
	_end_s_, and the number of _steps_ that were joined in the row.

*--rootcause*
	The waiting that each caused: _rank_, _function_, _short_term_s_, _long_term_s_.
	*--by* _function_ adds up the ranks.
