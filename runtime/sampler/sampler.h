/* What the sampler thread and its regions share with the rest of this directory. */
#ifndef LAPSE_SAMPLER_SAMPLER_H
#define LAPSE_SAMPLER_SAMPLER_H

#include "runtime/sampler/names.h"
#include "runtime/sampler/store.h"
#include "runtime/sampler/thread.h"
#include "runtime/sampler/tick.h"

/* A thread calls these two on itself, and they take LOCK_SAMPLER. The second stores the time that the
 * thread is still owed, and does nothing if it was never added. */
lapse_status sampler_add_thread(sampled_thread *thread);
void sampler_remove_thread(sampled_thread *thread);
/* For a thread or task that has ended and whose samples are all stored. It may take LOCK_SAMPLER. */
void sampler_end_name(names_kind kind, uint64_t id);

/* ---- For use under LOCK_SAMPLER ---- */

/* The contents of the store of allocations are under LOCK_ALLOCATIONS instead. */
store *sampler_store(lapse_store which);
/* Returns whether time is being sampled. */
bool sampler_tick(tick *now);

typedef enum {
    SAMPLER_BEGIN,
    SAMPLER_VISIT,
    SAMPLER_FLUSH,
    SAMPLER_CLEAR,
    SAMPLER_END,
    SAMPLER_FORKED, /* in the child, without a tick */
    SAMPLER_EVENT_COUNT
} sampler_event;

/* Whoever keeps threads that are not on the sampler's list hears of all that is done to those that are. */
void sampler_listen(void (*on_event)(sampler_event event, const tick *now));

#endif
