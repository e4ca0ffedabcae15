#include "runtime/sampler/timing/schedule.h"
#include "runtime/support/hash.h"

/* Later than any system's timer is by itself, and the period of a common kernel's tick. */
enum { LATE_NS = 1000000, KERNEL_TICK_NS = 4000000 };
/* A busy CPU has no sleep to wake from, so there a timer is prompt. A short detour lets the thread that was
 * displaced run for longer than the sampler did, after which the scheduler owes it nothing. */
enum { LATE_ON_BUSY_CPU_NS = 30000, SHORT_DETOUR_NS = 100000, MOST_DETOURS = 3 };

static uint64_t random_below(uint64_t limit, uint64_t seed, uint64_t index)
{
    return (uint64_t)((unsigned __int128)hash_add(hash_add(1, seed), index) * limit >> 64);
}

uint64_t schedule_time_of(const schedule *self, uint64_t tick)
{
    uint64_t interval = self->interval_ns;
    return tick * interval + (self->jitter ? random_below(interval, self->seed, tick) : interval / 2);
}

uint64_t schedule_ticks_until(const schedule *self, uint64_t time_ns)
{
    uint64_t whole_intervals = time_ns / self->interval_ns;
    return whole_intervals + (schedule_time_of(self, whole_intervals) <= time_ns);
}

uint64_t schedule_detour_ns(const schedule *self, uint64_t due_ns, uint64_t now_ns, bool is_crowded,
                            int detours)
{
    if (!self->jitter)
        return 0;
    if (!detours && now_ns > due_ns + LATE_NS)
        return random_below(KERNEL_TICK_NS, self->seed, now_ns);
    if (is_crowded && detours < MOST_DETOURS && now_ns > due_ns + LATE_ON_BUSY_CPU_NS)
        return SHORT_DETOUR_NS + random_below(SHORT_DETOUR_NS, self->seed, now_ns);
    return 0;
}

/* Under overload the rests set the pace, so they are random too, lest they fall in step with the work. */
void throttle_charge(throttle *self, uint64_t now_ns, uint64_t cost_ns)
{
    uint64_t earliest = now_ns > self->credit_ns ? now_ns - self->credit_ns : 0;
    uint64_t span = cost_ns * self->parts;
    if (self->rest_until_ns < earliest)
        self->rest_until_ns = earliest;
    self->rest_until_ns += span / 2 + random_below(span, now_ns, cost_ns);
}
