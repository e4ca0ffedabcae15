#include "runtime/sampler/attached/own-timers.h"

/* A thread with its own timers cannot rest until the sampler turns them off, which rules out high rates. */
enum { SHORTEST_INTERVAL_NS = 250000 };
/* If this many of a thread's last 64 signals landed after a system call, it uses its own timers for this
 * long. */
enum { MANY_LANDINGS = 3, CALLS_OFTEN_NS = 1000000000 };

/* With a selection, the thread would not notice that its name or its task had left it. */
bool own_timers_review(own_timers *self, const moment *now)
{
    if (__builtin_popcountll(self->landings) >= MANY_LANDINGS)
        self->wanted_until_ns = now->now_ns + CALLS_OFTEN_NS;
    return (now->is_crowded || now->now_ns < self->wanted_until_ns) && !now->selection &&
           now->run->interval_ns >= SHORTEST_INTERVAL_NS;
}

bool own_timers_offer(own_timers *self, const os_thread *thread, const moment *now)
{
    if (self->are_armed || self->status != OWN_TIMERS_OFF)
        return false;
    self->has_alarms = self->has_alarms || alarms_open(thread, self->alarms, OWN_ALARMS);
    if (!self->has_alarms)
        return false;
    self->plan = *now->plan;
    self->origin_ns = now->origin_ns;
    self->mode = now->run->mode;
    self->status = OWN_TIMERS_OFFERED;
    return true;
}

void own_timers_close(own_timers *self)
{
    self->status = OWN_TIMERS_OFF;
    if (self->has_alarms)
        alarms_close(self->alarms, OWN_ALARMS);
    self->has_alarms = false;
}
