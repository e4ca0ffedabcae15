/* Which threads perf samples, and the weighing of those samples.
 *
 * Every thread starts on stops, which are right for any program. A sample from perf pauses a thread for less,
 * but is wrong for three kinds: perf never samples a thread's first period, it copies at most 63 KB of a
 * stack, and for an ordinary user it drops the samples that land in the kernel. So a thread is handed over to
 * perf once its stops show that it is none of those, and is taken back if it becomes one. A thread that
 * cannot be stopped gets perf at once. */
#ifndef LAPSE_RECORDER_HANDOVER_H
#define LAPSE_RECORDER_HANDOVER_H

#include "runtime/recorder/recorded.h"

/* Follows each stack from a stop, which stood for these ticks on a CPU. */
void handover_consider(lapse_recorder *self, recorded_thread *thread, uint64_t ticks);
/* For a thread that cannot be stopped. */
void handover_now(lapse_recorder *self, recorded_thread *thread);
/* Stores the samples in the thread's ring, and takes the thread back if perf misses too much of it. */
void handover_collect(lapse_recorder *self, recorded_thread *thread);
void handover_end(lapse_recorder *self, recorded_thread *thread);

#endif
