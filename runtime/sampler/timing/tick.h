/* What every thread's visit at one tick has in common. */
#ifndef LAPSE_SAMPLER_TICK_H
#define LAPSE_SAMPLER_TICK_H

#include "runtime/sampler/threads/thread.h"
#include "runtime/sampler/timing/schedule.h"
#include "runtime/store/store.h"

#include <stdint.h>

typedef struct tick {
    uint64_t count; /* the ticks so far, including any that the sampler slept through */
    uint64_t dozed; /* those before this one passed while each thread was idle or held a lease */
    uint64_t now_ns, interval_ns;
    const schedule *plan;
    uint64_t origin_ns;    /* when the schedule's time was zero */
    bool is_crowded;       /* no core is spare for the sampler thread */
    uint64_t last_cost_ns; /* what the previous tick took from a thread on the sampler's core */
    lapse_mode mode;
    const char *selection;
    uint64_t names_version;
    const sampled_thread *collector;
    store *store;
} tick;

#endif
