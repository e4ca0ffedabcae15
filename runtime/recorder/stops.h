/* Brief stops. The recorder becomes a thread's tracer, interrupts it, copies its registers and its stack, and
 * lets it go again, all in some 20 microseconds. A lasting tracer would have every signal routed through it,
 * and would keep debuggers out. */
#ifndef LAPSE_RECORDER_STOPS_H
#define LAPSE_RECORDER_STOPS_H

#include "runtime/unwind/cpu.h"

#include <sys/types.h>

typedef struct stop stop;

/* False on a CPU where a system call that a stop has interrupted cannot be resumed unnoticed. */
extern const bool stops_are_supported;

typedef enum {
    STOP_PENDING, /* the thread has not stopped yet, or is running the rest of a call that the stop cut short
                   */
    STOP_ARRIVED, /* it stands still until stop_release */
    STOP_EXITED,  /* it was on its way out, and is a zombie until stop_free */
    STOP_OVER,    /* it is no longer traced */
} stop_status;

typedef struct {
    cpu_registers registers;
    bool is_in_kernel; /* in a system call or a page fault */
    bool is_in_call, is_new_program;
} stopped_thread;

/* Null if the thread cannot be traced. `traces_sibling` says that another thread of the process has a stop.
 * The caller has SIGALRM blocked in all its threads. */
stop *stop_request(pid_t process, pid_t thread, bool traces_sibling);
/* Does not wait. It fills in `seen` when it returns STOP_ARRIVED, which it does at most once. */
stop_status stop_poll(stop *self, bool traces_first_thread, stopped_thread *seen);
/* Returns STOP_OVER, or STOP_PENDING if the thread must first run the rest of a call. */
stop_status stop_release(stop *self);
/* After STOP_EXITED or STOP_OVER. If the thread is our own child's first, it is left for the caller to reap.
 */
void stop_free(stop *self, bool is_own_child);

#endif
