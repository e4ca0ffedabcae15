/* The clocks with which a thread has itself signalled. Neither can interrupt a system call.
 *
 * perf's task clock keeps the rate that is asked for, but is silent while the thread is in the kernel.
 * The timer on the CPU clock fires only at the kernel's tick, on the way back to user code. Beside perf it
 * answers for the time in the kernel, and where perf is refused for all of it. Neither outlasts an exec. */
#ifndef LAPSE_SAMPLER_PULSE_CLOCKS_H
#define LAPSE_SAMPLER_PULSE_CLOCKS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* No kernel's tick is shorter, so a timer with this period fires at every one. */
enum { PULSE_EVERY_TICK_NS = 1000000 };

uint64_t pulse_perf_period_ns(uint64_t interval_ns);
/* Returns a page whose mapping keeps the clock going, or null. Its signals have the code POLL_IN. */
void *pulse_perf_start(pid_t thread, int signal, uint64_t period_ns);
/* Its signals carry `value`. It is not set yet. */
bool pulse_timer_create(clockid_t clock, pid_t thread, int signal, void *value, timer_t *timer);
/* The same, set to fire at the first tick, and then once in each period. */
bool pulse_timer_start(clockid_t clock, pid_t thread, int signal, void *value, uint64_t period_ns,
                       timer_t *timer);
/* How long the thread with this file in /proc has waited for a CPU in all, or zero if it does not say. */
uint64_t pulse_read_held_back_ns(const char *schedstat);

/* ---- May be called from a signal handler ---- */

/* Whether a tick has landed in the kernel since the last call. `kernel_ns` is the calling thread's own. */
bool pulse_tick_was_in_kernel(uint64_t *kernel_ns);

#endif
