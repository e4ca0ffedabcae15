/* The native frames inside foreign calls, where the sampler thread may not signal. While a call runs they
 * come from a coarser source than the schedule, and the latest ones from its call site stand for it.
 * While it is blocked they are read from outside. The caller holds LOCK_SAMPLER. */
#ifndef LAPSE_SAMPLER_FOREIGN_H
#define LAPSE_SAMPLER_FOREIGN_H

#include "runtime/sampler/mailbox.h"
#include "runtime/sampler/tick.h"

#include <stdbool.h>
#include <stdint.h>

enum { FOREIGN_SITES = 16 };

typedef struct {
    uint64_t seen_at_tick; /* when the thread was last found running foreign code; zero if not watched */
    unsigned next_site;
    kept_stack blocked;
    struct {
        uint64_t site;
        kept_stack frames;
    } running[FOREIGN_SITES];
} foreign_frames;

/* Starts the coarse source for a thread that runs foreign code, and ends it for one that no longer does. */
void foreign_watch(foreign_frames *self, sampled_thread *thread, bool running_foreign, const tick *now);
void foreign_unwatch(foreign_frames *self, sampled_thread *thread);
/* Takes new frames from the thread's mailbox, and returns their site, or zero if there are none. */
uint64_t foreign_collect(foreign_frames *self, sampled_thread *thread);
/* Reads the frames of a blocked call whose caller's stack pointer is `anchor`. They are left empty
 * unless the thread's CPU clock still shows `clock_ns` afterwards. Only the sampler thread calls it. */
void foreign_read_blocked(foreign_frames *self, const sampled_thread *thread, uintptr_t anchor,
                          uint64_t clock_ns);
/* The frames for a sample in this state at this site, or null. */
const lapse_stack *foreign_frames_for(const foreign_frames *self, uint64_t site, lapse_state state);
void foreign_forget(foreign_frames *self);

#endif
