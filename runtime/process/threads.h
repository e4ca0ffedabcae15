/* What Linux's /proc says about the threads of a process. Each call opens a file and closes it again, so the
 * caller must be free to use a descriptor. */
#ifndef LAPSE_PROCESS_THREADS_H
#define LAPSE_PROCESS_THREADS_H

#include "runtime/process/process.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { THREAD_NAME_BYTES = 16 };

typedef struct {
    char state; /* 'R' for running or runnable, 'D' for an uninterruptible wait, and so on */
    int cpu;    /* on which it last ran */
    char name[THREAD_NAME_BYTES];
} thread_status;

typedef struct {
    uint64_t cpu_ns;
    uint64_t runnable_ns;      /* spent waiting for a CPU. A wait is added when it ends */
    uint64_t context_switches; /* onto a CPU */
} thread_times;

/* These return false if the thread has ended, or if the system does not say. */
bool thread_read_status(const profiled_process *process, pid_t thread, thread_status *status);
bool thread_read_times(const profiled_process *process, pid_t thread, thread_times *times);
/* For the text of the file `schedstat`. */
void thread_parse_times(const char *text, thread_times *times);
/* Also false for a thread that is not blocked. */
bool thread_read_blocked(const profiled_process *process, pid_t thread, uintptr_t *sp, uintptr_t *pc);

/* For a thread that is queued on the caller's CPU: whether it lost that to the caller, who woke at `woke_ns`.
 * One that lost it earlier must not count as running, or time would pile up on the places where threads are
 * preempted. Only one thread may call this. */
bool thread_ran_until_caller_woke(const profiled_process *process, pid_t thread, uint64_t woke_ns);

/* Zero if it is not known. */
size_t threads_count(const profiled_process *process);
void threads_for_each(const profiled_process *process, void (*action)(pid_t thread, void *data), void *data);

/* The threads that are running or runnable in the whole system, the caller included. Zero if not known. */
long threads_runnable_in_system(void);

#endif
