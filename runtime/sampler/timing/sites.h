/* Frames that the sampler thread's signal cannot reach, filed by the site at which hosted code is left:
 *
 *   - those inside a foreign call, where it may not signal;
 *   - those in the last microseconds before the exit, since the thread gets there before the signal does.
 *     In a loop of short foreign calls that is all of the hosted code.
 *
 * A source that is coarser than the schedule, but lands anywhere, supplies both, and the latest frames
 * for a site stand for it. The frames of a blocked call are read from outside.
 * The caller holds LOCK_SAMPLER. */
#ifndef LAPSE_SAMPLER_SITES_H
#define LAPSE_SAMPLER_SITES_H

#include "runtime/sampler/threads/mailbox.h"
#include "runtime/sampler/timing/tick.h"

#include <stdbool.h>
#include <stdint.h>

enum { SITE_COUNT = 32 };

typedef struct {
    uint64_t key;
    uint32_t activity;
    kept_stack frames;
} site_frames;

typedef struct {
    uint64_t needed_at_tick; /* when the coarse source was last of use; zero while it is off */
    unsigned next_victim;
    kept_stack blocked;
    site_frames latest[SITE_COUNT];
} sites;

/* Turns the coarse source on if it is `needed`, and off once it has not been for a while. */
void sites_watch(sites *self, sampled_thread *thread, bool needed, const tick *now);
void sites_unwatch(sites *self, sampled_thread *thread);
/* Files what the thread's full `unasked_box` holds. Returns the site if that was inside a call, or zero. */
uint64_t sites_collect(sites *self, sampled_thread *thread);
/* Reads the frames of a blocked call whose caller's stack pointer is `anchor`. They are left empty
 * unless the thread's CPU clock still shows `clock_ns` afterwards. Only the sampler thread calls it. */
void sites_read_blocked(sites *self, const sampled_thread *thread, uintptr_t anchor, uint64_t clock_ns);

/* The frames inside a call from this site, for a sample in this state. Null if there are none. */
const lapse_stack *sites_inside(const sites *self, uint64_t site, lapse_state state);
/* A whole stack from just before this site, or null. */
const site_frames *sites_before(const sites *self, uint64_t site);
void sites_forget(sites *self);

#endif
