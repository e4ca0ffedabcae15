/* The record of an attached thread, and the state word through which the sampler asks for its stack. */
#ifndef LAPSE_SAMPLER_THREAD_H
#define LAPSE_SAMPLER_THREAD_H

#include "runtime/api/lapse.h"
#include "runtime/sampler/threads/capture.h"
#include "runtime/sampler/threads/lease.h"
#include "runtime/support/system.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The state word holds a lapse_state, a count of the changes of state, and the flag WORD_REQUESTED.
 * LAPSE_STATE_RUNNING is hosted code, LAPSE_STATE_FOREIGN a foreign call, and any other a wait.
 *
 * Only the thread changes the state and the count. Only the sampler sets the flag, having opened
 * `stack_box`, and whoever clears the flag has claimed the request:
 *
 *   - In hosted code the sampler goes on to send a signal, whose handler claims it. The thread does not
 *     leave hosted code while the flag is set, so the signal cannot land in a system call of the host's.
 *   - Elsewhere the stack is that of `anchor` and nothing is sent. The sampler walks it and then claims
 *     the request, which proves that the thread stayed. A thread that leaves first claims it instead.
 *
 * A thread that claims a request fills `stack_box`. */
enum { WORD_REQUESTED = 1, WORD_STATE_SHIFT = 1, WORD_STATE_MASK = 15, WORD_CHANGE = 32 };

static inline lapse_state word_state(uint64_t word)
{
    return (lapse_state)(word >> WORD_STATE_SHIFT & WORD_STATE_MASK);
}

static inline bool word_is_hosted(uint64_t word)
{
    return word_state(word) == LAPSE_STATE_RUNNING;
}

static inline bool word_is_wait(uint64_t word)
{
    return !word_is_hosted(word) && word_state(word) != LAPSE_STATE_FOREIGN;
}

static inline uint64_t word_without_request(uint64_t word)
{
    return word & ~(uint64_t)WORD_REQUESTED;
}

typedef struct sampled_thread {
    /* Written by the thread. `anchor` and `holder` are published by the change of state that follows. */
    lapse_thread host;
    uintptr_t anchor[CPU_TRACKED_COUNT];
    _Atomic uint64_t word; /* never zero */
    _Atomic uint64_t task;
    _Atomic uint64_t holder;

    /* The thread is about to leave hosted code, and is waiting for a request's signal. */
    atomic_bool at_exit;
    /* Set when capture_unasked has taken hosted code. At its next exit the thread clears it, having
     * noted the site and the time. */
    atomic_bool note_next_exit;
    _Atomic uint64_t exit_site, exit_ns;

    /* Set by the sampler from before it sets the flag until the signal is on its way. */
    atomic_bool sending;

    /* The sampler reads what follows before each request, which must not stall the thread's next change of
     * state. CPUs fetch cache lines in pairs. */
    char apart[128];

    uint32_t position;        /* in the sampler's list, under LOCK_SAMPLER */
    _Atomic uint64_t left_ns; /* when it began to wait for that lock, to be taken off the list; or zero */

    address_range stack; /* the one in use; the thread changes it only in hosted code */

    /* Fixed when the thread attaches. */
    uint32_t id;
    address_range own_stack;
    struct target *target;
    struct track *track;

    mailbox stack_box, unasked_box;
    lease lease;
} sampled_thread;

_Static_assert(offsetof(sampled_thread, anchor) == 16, "anchor-*.S knows this offset");

/* Null in a thread that is not attached. */
extern SYSTEM_THREAD_LOCAL sampled_thread *thread_self;
/* A thread is attached or adopted, never both. */
extern SYSTEM_THREAD_LOCAL bool thread_is_adopted;

uint32_t thread_new_id(void);

static inline sampled_thread *thread_of(const lapse_thread *thread)
{
    return (sampled_thread *)thread;
}

/* For the calls that a thread makes on itself. */
static inline lapse_status thread_check_own(const sampled_thread *thread)
{
    if (!thread)
        return LAPSE_ERROR_ARGUMENT;
    return thread == thread_self ? LAPSE_OK : LAPSE_ERROR_STATE;
}

/* Clears the flag if `word`, which has it set, is still the state word. */
static inline bool thread_claim_request(sampled_thread *thread, uint64_t word)
{
    return atomic_compare_exchange_strong(&thread->word, &word, word_without_request(word));
}

/* The halves of lapse_wait_begin and lapse_foreign_begin that follow the saving of `anchor`. */
lapse_status thread_begin_wait(sampled_thread *thread, lapse_state cause, uint64_t holder);
lapse_status thread_begin_foreign(sampled_thread *thread);

/* For a thread that the sampler no longer visits, and whose handler can no longer find it. */
void thread_free(sampled_thread *thread);

/* The thread that has stopped the others to collect, or null. */
const sampled_thread *thread_collector(void);

#endif
