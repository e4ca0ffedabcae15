/* The sampler's account of one thread: the time that it is owed, and the stack to charge that to.
 * The caller holds LOCK_SAMPLER, except to make or free a track. */
#ifndef LAPSE_SAMPLER_TRACK_H
#define LAPSE_SAMPLER_TRACK_H

#include "runtime/sampler/threads/mailbox.h"
#include "runtime/sampler/threads/thread.h"
#include "runtime/sampler/timing/meter.h"
#include "runtime/sampler/timing/tick.h"

#include <stdbool.h>

/* What the threads that have ended leave behind. A sampler that wakes late misses short threads, whose time
 * then goes to the stack of the latest one that it did see. */
typedef struct {
    meter_pool meters;
    kept_stack latest;
    uint32_t activity;
    uint64_t tick;           /* at which that one ended */
    unsigned brief_in_a_row; /* threads that ended having used less than half an interval */
} estate;

struct track *track_new(void);
void track_free(struct track *self);

/* Time counts from here. */
void track_begin(sampled_thread *thread, const tick *now);
/* Follows that for a thread that is itself attaching. */
void track_welcome(sampled_thread *thread, const estate *ended, const tick *now);
/* Samples the thread for the ticks since its last visit. Only the sampler thread calls it. */
void track_visit(sampled_thread *thread, const tick *now);
/* Whether the thread is in hosted code, with a CPU or without, and was selected at its last visit. */
bool track_is_hosted(const sampled_thread *thread);
/* Whether the thread has long been blocked in one wait or call, and is owed no look before `until_ns`. */
bool track_is_idle(const sampled_thread *thread, uint64_t until_ns);
/* Stores the stacks that the thread has left behind. Afterwards the track refers only to code that the
 * thread is still in. */
void track_collect(sampled_thread *thread, const tick *now);
/* Also stores the time so far in a wait or a call that goes on. */
void track_flush(sampled_thread *thread, const tick *now);
/* Forgets what was not stored yet, and counts time from here. */
void track_clear(sampled_thread *thread, const tick *now);

/* Sampling ends in two steps. Between them the caller may wait for as long as an answer is awaited. */
void track_wind_down(sampled_thread *thread, const tick *now);
bool track_awaits_answer(const sampled_thread *thread);
/* Between them too, for a thread that is itself ending. */
void track_settle(sampled_thread *thread, estate *ended, const tick *now);
void track_end(sampled_thread *thread, const tick *now);
/* In the child of a fork, in place of those. */
void track_reset_in_child(sampled_thread *thread);

#endif
