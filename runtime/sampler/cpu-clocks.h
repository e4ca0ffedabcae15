/* Linux's two ways to signal a thread as it uses CPU time. Neither outlasts an exec.
 *
 * perf's task clock keeps the rate that is asked for, but is silent while the thread is in the kernel.
 * A POSIX timer on a CPU clock needs no permission, but fires only at the kernel's tick. */
#ifndef LAPSE_SAMPLER_CPU_CLOCKS_H
#define LAPSE_SAMPLER_CPU_CLOCKS_H

#include "runtime/support/clock.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* No kernel's tick is shorter, so a CPU timer with this period fires at every one. */
enum { SHORTEST_KERNEL_TICK_NS = 1000000 };

/* The period to ask of perf's clock, for an interval between samples. */
uint64_t perf_clock_period_ns(uint64_t interval_ns);
/* Returns a page whose mapping keeps the clock going, or null. Its signals have the code POLL_IN. */
void *perf_clock_start(pid_t thread, int signal, uint64_t period_ns);
/* Its signals go to one thread, and carry `value`. It is not set yet. */
bool thread_timer_create(clockid_t clock, pid_t thread, int signal, void *value, timer_t *timer);
/* The same, set to fire at the first tick, and then once in each period. */
bool cpu_timer_start(clockid_t clock, pid_t thread, int signal, void *value, uint64_t period_ns,
                     timer_t *timer);

/* ---- May be called from a signal handler. A `thread` of zero is the caller ---- */

/* A thread's three CPU clocks. The first two count whole ticks of the kernel's, by where each tick landed. */
typedef enum { CPU_CLOCK_USER_AND_KERNEL, CPU_CLOCK_USER, CPU_CLOCK_EXACT } cpu_clock;

/* This encoding is part of Linux's ABI. pthread_getcpuclockid gives only the exact clock. */
static inline clockid_t cpu_clock_of(pid_t thread, cpu_clock which)
{
    enum { IS_THREAD = 4 };
    return (clockid_t)(~(unsigned)thread << 3 | IS_THREAD | which);
}

/* It may read too low by a tick, but never too high. */
static inline uint64_t cpu_clock_kernel_ns(pid_t thread)
{
    const uint64_t all_ns = clock_read_ns(cpu_clock_of(thread, CPU_CLOCK_USER_AND_KERNEL));
    const uint64_t user_ns = clock_read_ns(cpu_clock_of(thread, CPU_CLOCK_USER));
    return all_ns > user_ns ? all_ns - user_ns : 0;
}

/* The calling thread's time in the kernel since the last call with this `kernel_ns`, in whole kernel ticks.
 */
static inline uint64_t cpu_clock_kernel_advance_ns(uint64_t *kernel_ns)
{
    const uint64_t before_ns = *kernel_ns, now_ns = cpu_clock_kernel_ns(0);
    *kernel_ns = now_ns > before_ns ? now_ns : before_ns;
    return *kernel_ns - before_ns;
}

/* A CPU timer's signal is late by a few kernel ticks, or by the length of a system call. One that is later
 * was masked, and the place where it lands says nothing about the time that it stands for. */
static inline bool cpu_timer_was_masked(uint64_t periods, uint64_t period_ns, uint64_t kernel_advance_ns)
{
    enum { LATEST_NS = 40000000 };
    return (periods - 1) * period_ns > kernel_advance_ns + LATEST_NS;
}

#endif
