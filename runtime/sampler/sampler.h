/* What the sampler thread and the regions share with each other and with the rest of this directory. */
#ifndef LAPSE_SAMPLER_SAMPLER_H
#define LAPSE_SAMPLER_SAMPLER_H

#include "runtime/sampler/threads/thread.h"
#include "runtime/sampler/timing/tick.h"
#include "runtime/store/names.h"
#include "runtime/store/store.h"

/* A thread calls these two on itself, and they take LOCK_SAMPLER. The second stores the time that the
 * thread is still owed, and does nothing if it was never added. */
lapse_status sampler_add_thread(sampled_thread *thread);
void sampler_remove_thread(sampled_thread *thread);
/* For a thread or task that has ended and whose samples are all stored. It may take LOCK_SAMPLER. */
void sampler_end_name(names_kind kind, uint64_t id);

/* ---- For use under LOCK_SAMPLER ---- */

/* The contents of the store of allocations are under LOCK_ALLOCATIONS instead. */
store *sampler_store(lapse_store which);
/* False, with errno, if it cannot. These two do not nest. */
bool sampler_start(lapse_mode mode);
void sampler_stop(void);
void sampler_reset_in_child(void);
lapse_settings sampler_settings(void);
/* The settings are valid and their text lasts. The caller also holds LOCK_ALLOCATIONS. */
void sampler_set(const lapse_settings *settings);
/* Stores, or forgets, the time that threads are owed and the stacks that they have queued. */
void sampler_flush(void);
void sampler_forget(void);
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
/* Without this call SAMPLER_VISIT may never come in CPU mode. False, with errno, if it cannot. */
bool sampler_ask_for_visits(void);

#endif
