/* What Linux offers beyond signals.h. Adopted threads need it. The caller holds LOCK_SAMPLER. */
#ifndef LAPSE_SAMPLER_SIGNALS_LINUX_H
#define LAPSE_SAMPLER_SIGNALS_LINUX_H

#include "runtime/sampler/signals.h"

#include <sys/types.h>

/* For another thread of this process. Null if memory ran out. Once it has ended, its CPU clock reads zero. */
os_thread *os_thread_open_other(pid_t id);
pid_t os_thread_id(const os_thread *self);

/* Has perf's clock interrupt the thread after each period of CPU time, if it is then in user code. False if
 * that is not allowed. */
bool os_thread_start_perf_clock(os_thread *self, uint64_t period_ns);
void os_thread_stop_perf_clock(os_thread *self);

/* Whether the caller is the sampler thread, and can open files without taking a descriptor from the program.
 */
bool signals_may_read_proc(void);

/* Asks the scheduler to run the calling thread as soon as its sleeps end. */
void sampler_thread_wake_promptly(void);
/* Moves the calling thread to another CPU, if it may use one. The scheduler may later move it back. */
void sampler_thread_leave_cpu(int cpu);

/* How the handler finds the record of a thread that did not set `thread_self`. */
extern struct sampled_thread *(*_Atomic signals_find_thread)(pid_t id);

#endif
