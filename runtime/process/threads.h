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
/* Also false for a thread that is not blocked. */
bool thread_read_blocked(const profiled_process *process, pid_t thread, uintptr_t *sp, uintptr_t *pc);

/* The time, on the scheduler's clock of its CPU, up to which a thread has run. Zero if it is not known. */
uint64_t thread_ran_until_ns(const profiled_process *process, pid_t thread);

/* Zero if it is not known. */
size_t threads_count(const profiled_process *process);
void threads_for_each(const profiled_process *process, void (*action)(pid_t thread, void *data), void *data);

/* The threads that are running or runnable in the whole system, the caller included. Zero if not known. */
long threads_runnable_in_system(void);

#endif
