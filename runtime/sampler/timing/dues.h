/* Weighs the stacks that the clocks of pulse-clocks.h take, so that they add up to the thread's CPU time. */
#ifndef LAPSE_SAMPLER_DUES_H
#define LAPSE_SAMPLER_DUES_H

#include <stdint.h>

/* Time that perf did not see waits for a tick in the kernel, which comes after 4 ms of it on average. What
 * has waited for this long was lost in some other way, and goes to the next stack. */
enum { DUES_LONGEST_UNSEEN_NS = 40000000 };
/* perf's clock may run ahead of the CPU clock, as when a hypervisor takes the CPU away. */
enum { DUES_ADVANCE_INTERVALS = 2 };

typedef struct {
    int64_t charged_ns; /* the reading of the CPU clock up to which samples account for the time */
    uint64_t pulsed_ns;
} dues;

/* Returns the intervals that a stack stands for. One from perf's clock has `pulsed_ns`, the periods since the
 * last. One from the timer has zero, and stands for the time that nothing else does. */
static inline int64_t dues_weigh(dues *self, uint64_t cpu_ns, uint64_t pulsed_ns, uint64_t interval_ns)
{
    const int64_t interval = (int64_t)interval_ns, owed_ns = (int64_t)cpu_ns - self->charged_ns;
    int64_t units = owed_ns > 0 ? owed_ns / interval : 0;
    if (pulsed_ns && owed_ns < DUES_LONGEST_UNSEEN_NS + interval) {
        self->pulsed_ns += pulsed_ns;
        units = owed_ns > -DUES_ADVANCE_INTERVALS * interval ? (int64_t)self->pulsed_ns / interval : 0;
        self->pulsed_ns %= interval_ns;
    }
    self->charged_ns += units * interval;
    return units;
}

#endif
