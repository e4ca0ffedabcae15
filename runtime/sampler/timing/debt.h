/* The inside of a track, and the time that it is owed. The caller holds LOCK_SAMPLER. */
#ifndef LAPSE_SAMPLER_DEBT_H
#define LAPSE_SAMPLER_DEBT_H

#include "runtime/sampler/timing/observe.h"
#include "runtime/sampler/timing/sites.h"
#include "runtime/sampler/timing/track.h"

typedef enum { REQUEST_NONE, REQUEST_OPEN, REQUEST_ABANDONED } request_status;

/* Time is owed either to `latest`, while `held_word` is still the thread's state word, or to the next
 * stack that comes. */
typedef struct track {
    uint64_t ticks; /* accounted for */
    uint64_t held_word;
    request_status request;
    uint64_t requested_ns;

    bool selected;
    const char *selection; /* with the next two, what `selected` was worked out from */
    uint64_t task, names_version;

    uint64_t owed_total, owed_until_ns;
    uint64_t owed[LAPSE_STATE_COUNT]; /* in intervals */

    bool is_restless; /* at the last visit it was running, and had changed state many times */
    bool lent;        /* a lease was offered, and its end has not been seen */
    uint64_t steady_ticks;

    throttle pauses;
    observer observer;
    kept_stack latest;
    capture_context context;
    bool latest_is_wait;
    uintptr_t anchor;
    sites sites;
} track;

/* Returns the ticks that are not yet accounted for, and counts them as such. */
uint64_t debt_take_ticks(track *self, const tick *now);
void debt_owe(track *self, const observation *seen, const tick *now);
void debt_forget(track *self);
/* Stores what is owed against the latest stack. */
void debt_pay(sampled_thread *thread, const tick *now);
/* The same where the stack that it was owed to never came. */
void debt_pay_without_new_stack(sampled_thread *thread, const tick *now);
/* Pays for a wait or a call that has ended, if the latest stack is of one. */
void debt_release_held(sampled_thread *thread, const tick *now);

#endif
