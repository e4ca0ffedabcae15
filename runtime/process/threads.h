/* What Linux's /proc says about the threads of a process. The calls that read open a file and close it again,
 * so the caller must be free to use a descriptor. Those that parse are for a caller that has the text. */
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

/* What the file `syscall` says of a blocked thread. */
typedef struct {
    long number; /* of the system call, or -1 */
    uintptr_t arguments[6], sp, pc;
} blocked_call;

/* These return false if the thread has ended, or if the system does not say. */
bool thread_read_status(const profiled_process *process, pid_t thread, thread_status *status);
bool thread_read_times(const profiled_process *process, pid_t thread, thread_times *times);
/* Also false for a thread that is not blocked. */
bool thread_read_blocked(const profiled_process *process, pid_t thread, uintptr_t *sp, uintptr_t *pc);

/* For the text of the files `stat`, `schedstat` and `syscall`. They return false if it is empty, and the last
 * also does if the thread is not blocked. */
bool thread_parse_status(const char *text, thread_status *status);
bool thread_parse_times(const char *text, thread_times *times);
bool thread_parse_call(const char *text, blocked_call *call);
/* A number in the file `stat`, by its position in proc(5). Zero if it is not there. */
uint64_t thread_stat_field(const char *text, int position);
/* From the file `sched`: the time up to which the thread has run, on the scheduler's clock of its CPU. Zero
 * if it is not known. */
uint64_t thread_parse_ran_until(const char *text);

/* For a thread that is queued on the caller's CPU: whether it lost that to the caller, who woke at `woke_ns`.
 * One that lost it earlier must not count as running, or time would pile up on the places where threads are
 * preempted. Nor must one that has run since, while the caller was preempted. Only one thread may call these.
 */
bool thread_ran_until_caller_woke(const profiled_process *process, pid_t thread, uint64_t woke_ns);
bool thread_stopped_as_caller_woke(uint64_t ran_until_ns, uint64_t woke_ns);

/* Zero if it is not known. */
size_t threads_count(const profiled_process *process);
/* From the oldest on, after the first `skipped`. */
void threads_for_each(const profiled_process *process, size_t skipped,
                      void (*action)(pid_t thread, void *data), void *data);

/* Whether the whole system has more threads that can run than the caller has CPUs. The caller counts too. */
bool threads_outnumber_cpus(void);

#endif
