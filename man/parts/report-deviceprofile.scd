*--deviceprofile*
	The work of each device queue, the longest first: _rank_, _device_ (the queue's thread
	number), _kind_, _name_, _count_, _total_s_, _bytes_, _bytes_per_second_ and _queue_ (its
	name). The kinds are _kernel_, _copy_in_ (host to device), _copy_out_, _copy_device_ and
	_other_, such as a fill or a copy of unknown direction. A size that was not recorded is
	empty. *--by rank* adds up the queues of each rank, and *--by function* those of all.
	With *--time*, kernels are cut to the window, but a copy counts whole if it ends in it.
	As text, the next three tables follow; for CSV or JSON, name them.

*--deviceusage*
	For each queue, and with _device_ empty for all queues of a device together: _rank_,
	_device_, _span_s_ (from its first work to its last), _busy_s_, _busy_share_, _kernel_s_,
	_copy_s_, _overlap_s_ and _queue_. Work that runs side by side counts once. _overlap_s_ is
	the time that it copied while any queue of its device ran a kernel. A queue's name tells
	its device, as in "GPU 1 stream 7" or "HIP[1:0]". Queues that name none are taken to be of
	their rank's only device, or, if it has several, of one more.

*--devicewaits*
	Host time in calls that wait for a device: _rank_, _function_, _count_ and _blocked_s_,
	summed over the rank's threads. They are the calls that synchronise, *clFinish*,
	*clWaitForEvents*, *acc_wait*, HSA's signal waits, the copies of CUDA and HIP without
	_Async_, and OpenCL's reads, writes and maps. No trace says whether one of the last was
	told to block, so all count. A wait inside another is not counted again.

*--devicegaps*
	The ten longest times between two pieces of work in which no queue of a device worked:
	_rank_, _start_s_, _idle_s_, _host_function_, _host_s_ and _queue_. The function has
	the most exclusive time in the gap, on the threads that call the device's runtime. It is
	empty if the host was not traced. Times are as recorded, and TAU's device clock can be
	milliseconds off the host's.
