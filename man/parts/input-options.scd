*-o*, *--output* _FILE_
	Write to _FILE_. It appears whole or not at all, and is never one of the
	inputs. The default is standard output, except for *tr2otf2*.

*--from* _FORMAT_
	Read the inputs as _FORMAT_, whatever they look like. *tracefmt*(7) lists the
	names.

*--jobs* _N_
	Use _N_ threads, but no more than 16; the default is one for each processor. The
	result is the same.

*-q*, *--quiet*
	Show no notes and no progress. Damage and errors are still reported.
