/* Finds the library threads, and lets go of those that have ended. LOCK_SAMPLER guards everything here. */
#include "runtime/process/threads.h"
#include "runtime/sampler/library/library.h"
#include "runtime/sampler/sampler.h"
#include "runtime/sampler/signals-linux.h"
#include "runtime/sampler/threads.h"
#include "runtime/support/clock.h"
#include "runtime/support/lock.h"

#include <unistd.h>

/* Listing the threads takes at most one part in this many of a core, however fast they come and go. */
enum { LISTING_PARTS = 50, LISTING_CREDIT_NS = 10000000 };

static void add_if_unknown(pid_t id, void *known)
{
    if (table_find(known, &(uint64_t){(uint64_t)id}) != TABLE_NONE)
        return;
    library_slot *slot = library_slot_of(0);
    if (!slot && library_slots_used < MOST_LIBRARY_THREADS)
        slot = &library_slots[library_slots_used++];
    sampled_thread *thread = slot ? library_thread_new(slot, id) : NULL;
    if (thread && sampler_add_thread(thread) != LAPSE_OK)
        threads_free(thread);
}

static void add_unknown_threads(void)
{
    const table *threads = sampler_threads();
    table known = TABLE_OF(uint64_t, sizeof(uint64_t));
    bool is_whole = table_append(&known, &(uint64_t){(uint64_t)gettid()}) != TABLE_NONE;
    for (uint32_t i = 0; is_whole && i < threads->count; i++) {
        const uint64_t id = (uint64_t)os_thread_id(((sampled_thread **)threads->items)[i]->os);
        is_whole = table_intern(&known, &id) != TABLE_NONE;
    }
    if (is_whole)
        threads_for_each(&own_process, 0, add_if_unknown, &known);
    table_clear(&known);
}

static void let_go(sampled_thread *thread)
{
    sampler_remove_thread(thread);
    if (names_end(NAMES_OF_THREADS, thread->id))
        sampler_sweep_names();
    threads_free(thread);
}

static void search(const moment *now)
{
    static throttle listings = {.credit_ns = LISTING_CREDIT_NS, .parts = LISTING_PARTS};
    for (size_t i = 0; i < library_slots_used; i++)
        if (library_slots[i].id && library_thread_has_ended(library_slots[i].thread))
            let_go(library_slots[i].thread);
    /* The sampler thread is the one that is on no list. */
    if (!signals_may_read_proc() || now->now_ns < listings.rest_until_ns ||
        threads_count(&own_process) == sampler_threads()->count + 1)
        return;
    const uint64_t start_ns = system_own_cpu_ns();
    add_unknown_threads();
    throttle_charge(&listings, now->now_ns, system_own_cpu_ns() - start_ns);
}

static void hand_over(void)
{
    sampled_thread *found = library_thread_of(os_thread_id(thread_self->os));
    if (found)
        let_go(found);
}

lapse_status lapse_sample_library_threads(void)
{
    static const thread_finder finder = {search, hand_over};
    signals_find_thread = library_thread_of;
    lock_take(LOCK_SAMPLER);
    const bool is_set = sampler_set_finder(&finder);
    lock_drop(LOCK_SAMPLER);
    return is_set ? LAPSE_OK : LAPSE_ERROR_SYSTEM;
}
