/* The clocks with which a thread has itself signalled. Neither can interrupt a system call.
 *
 * perf's task clock keeps the rate that is asked for, but is silent while the thread is in the kernel.
 * The timer on the CPU clock fires only at the kernel's tick, on the way back to user code. Beside perf it
 * answers for the time in the kernel, and where perf is refused for all of it. */
#ifndef LAPSE_SAMPLER_PULSE_H
#define LAPSE_SAMPLER_PULSE_H

#include "runtime/sampler/lapse.h"
#include "runtime/sampler/signals.h"

#include <pthread.h>
#include <sys/types.h>

typedef struct {
    target *target;
    pthread_t thread;
    pid_t system_id;
    void *perf_page;
    uint64_t period_ns; /* of perf's clock */
} pulse;

/* For the calling thread. False, with errno, on failure. */
bool pulse_open(pulse *self);
void pulse_close(pulse *self);
void pulse_reset_in_child(pulse *self);

/* Returns the best clock that could be started. */
lapse_clock pulse_start(pulse *self, uint64_t interval_ns);
void pulse_stop(pulse *self);

/* These two may be called from a signal handler. The second moves only at ticks that land in the kernel. */
uint64_t pulse_own_cpu_ns(void);
uint64_t pulse_own_kernel_ns(void);

#endif
