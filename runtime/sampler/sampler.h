/* The sampler: its settings, its stores, its list of threads, and the thread that visits them. */
#ifndef LAPSE_SAMPLER_SAMPLER_H
#define LAPSE_SAMPLER_SAMPLER_H

#include "runtime/sampler/source.h"
#include "runtime/store/names.h"

/* For a thread or task that has ended and whose samples are all stored. The caller holds no lock. */
void sampler_end_name(names_kind kind, uint64_t id);

/* ---- The caller holds LOCK_SAMPLER ---- */

/* The contents of the store of allocations are under LOCK_ALLOCATIONS instead. */
store *sampler_store(lapse_store which);
/* False, with errno, if it cannot. These two do not nest. */
bool sampler_start(lapse_mode mode);
void sampler_stop(void);
void sampler_reset_in_child(void);

lapse_settings sampler_settings(void);
/* The settings are valid and their text lasts. The caller also holds LOCK_ALLOCATIONS. */
void sampler_set(const lapse_settings *settings);
/* Brings the time store up to date with what the threads have queued, and with the waits that go on. */
void sampler_flush(void);
/* Call just before the time store is emptied, so that nothing from before reaches it later. */
void sampler_forget(void);

lapse_status sampler_add_thread(sampled_thread *thread);
/* Stores the thread's last samples. */
void sampler_remove_thread(sampled_thread *thread);
/* The list holds sampled_thread pointers, in no order. */
const table *sampler_threads(void);
/* Stores what one thread has queued, if time is being sampled. */
void sampler_collect(sampled_thread *thread);
void sampler_collect_all(void);
/* Call when names_end asks for a sweep. */
void sampler_sweep_names(void);

/* What looks for threads that did not add themselves. */
typedef struct {
    /* Called by the sampler thread before it visits the threads. It may add and remove some. */
    void (*search)(const moment *now);
    /* Called by a thread that is adding itself, and may have been found already. */
    void (*hand_over)(void);
} thread_finder;

/* False, with errno, if the sampler thread cannot be started. */
bool sampler_set_finder(const thread_finder *finder);

#endif
