/* Decides what a thread has been doing: how many ticks it ran for, and what else the rest were spent on. */
#ifndef LAPSE_SAMPLER_OBSERVE_H
#define LAPSE_SAMPLER_OBSERVE_H

#include "runtime/sampler/signals.h"
#include "runtime/sampler/timing/meter.h"
#include "runtime/sampler/timing/tick.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    cpu_meter meter;
    uint64_t word, looked_ns; /* at the last look */
    target_status status;
    uint64_t idle_since_ns; /* from when neither the word nor the clock has changed */
    uint64_t next_look_ns;
} observer;

typedef struct {
    uint64_t running, other; /* in intervals; `other` is zero in CPU mode */
    lapse_state other_state;
    bool moved; /* the thread has run since the last look */
} observation;

/* Time before this does not count. */
void observe_from_now(observer *self, const sampled_thread *thread, const tick *now);
/* For the last of `ticks` ticks, with the state word as just read. Only the sampler thread calls it. */
observation observe(observer *self, const sampled_thread *thread, uint64_t word, uint64_t ticks,
                    const tick *now);
/* For ticks that were due when sampling of the thread ends. */
observation observe_at_end(observer *self, const sampled_thread *thread, uint64_t word, uint64_t ticks,
                           const tick *now);
/* Of wall-clock ticks at which nobody looked, those that the thread's CPU clock shows it to have run for. */
observation observe_missed(observer *self, const sampled_thread *thread, uint64_t ticks, const tick *now);
/* For the ticks up to a stack that a thread with a lease took. */
observation observe_leased(observer *self, const lease_slot *slot, uint64_t ticks, const tick *then);
/* Whether such a thread lacks nothing but a CPU. Only the sampler thread calls it. */
bool observe_is_runnable(observer *self, const sampled_thread *thread, const tick *now);
/* Whether the thread has used more than this much CPU time since its last look or stack. */
bool observe_ran_unseen(const observer *self, const sampled_thread *thread, uint64_t span_ns,
                        const tick *now);
/* Wall-clock ticks judged by the state word alone. */
observation observation_of_word(uint64_t word, uint64_t ticks);

#endif
