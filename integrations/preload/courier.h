/* The thread that runs the sampler and sends its samples to the recorder, so that they outlive the process.
 */
#ifndef LAPSE_PRELOAD_COURIER_H
#define LAPSE_PRELOAD_COURIER_H

#include <stdbool.h>

/* At start-up and in the child of a fork. Returns whether the process is now being recorded. */
bool courier_start(void);

/* These wait, for a bounded time, until all samples are sent. They keep errno, may be called from a signal
 * handler, and do nothing in the child of a vfork. After the second, nothing is sampled. */
void courier_flush(void);
void courier_finish(void);

/* True in the courier, whose calls are the profiler's and not the program's. */
bool courier_is_calling(void);
/* False in a child that shares or has copied the memory of the courier's process. */
bool courier_is_in_this_process(void);

#endif
