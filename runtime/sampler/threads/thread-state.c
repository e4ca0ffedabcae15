/* A thread's changes of state. thread.h has the protocol. */
#include "runtime/sampler/signals.h"
#include "runtime/sampler/threads/thread.h"

#include <errno.h>

/* Sending takes a few microseconds, unless the sampler has lost its CPU. */
enum { POLLS_BEFORE_YIELD = 100 };

static const sampled_thread *_Atomic collector;

static uint64_t changed(uint64_t word, lapse_state state)
{
    return (word / WORD_CHANGE + 1) * WORD_CHANGE + ((uint64_t)state << WORD_STATE_SHIFT);
}

__attribute__((noinline)) static void answer(sampled_thread *thread, uint64_t word)
{
    int saved_errno = errno;
    capture_anchored(thread, word);
    errno = saved_errno;
}

static void receive_what_is_sent(const sampled_thread *thread)
{
    for (int polls = 0; thread->sending; polls++) {
        if (polls < POLLS_BEFORE_YIELD)
            signals_deliver_pending();
        else
            system_yield();
    }
    signals_deliver_pending();
}

/* A signal that was sent and still does not come is masked, so the thread answers without it. */
__attribute__((noinline)) static void let_signal_land(sampled_thread *thread)
{
    thread->at_exit = true;
    if (thread->lease.armed)
        lease_give_up(&thread->lease);
    receive_what_is_sent(thread);
    uint64_t word = thread->word;
    if (word & WORD_REQUESTED && thread_claim_request(thread, word)) {
        /* It may have been a new request, whose signal is on its way. There is no next until this is
         * answered. */
        receive_what_is_sent(thread);
        answer(thread, word);
    }
    thread->at_exit = false;
}

__attribute__((noinline)) static void note_exit(sampled_thread *thread)
{
    thread->exit_site = capture_site(thread);
    thread->exit_ns = system_now_ns();
    thread->note_next_exit = false;
}

static inline lapse_status leave_hosted_code(sampled_thread *thread, lapse_state state, uint64_t holder)
{
    const lapse_status status = thread_check_own(thread);
    if (status != LAPSE_OK)
        return status;
    atomic_store_explicit(&thread->holder, holder, memory_order_relaxed);
    if (atomic_load_explicit(&thread->note_next_exit, memory_order_relaxed))
        note_exit(thread);
    for (;;) {
        uint64_t hosted = word_without_request(atomic_load_explicit(&thread->word, memory_order_acquire));
        if (!atomic_load_explicit(&thread->lease.armed, memory_order_relaxed) &&
            atomic_compare_exchange_strong(&thread->word, &hosted, changed(hosted, state)))
            return word_is_hosted(hosted) ? LAPSE_OK : LAPSE_ERROR_STATE;
        let_signal_land(thread);
    }
}

static inline lapse_status return_to_hosted_code(sampled_thread *thread)
{
    const lapse_status status = thread_check_own(thread);
    if (status != LAPSE_OK)
        return status;
    uint64_t word = atomic_load_explicit(&thread->word, memory_order_relaxed);
    if (word_is_hosted(word))
        return LAPSE_ERROR_STATE;
    word = atomic_exchange(&thread->word, changed(word, LAPSE_STATE_RUNNING));
    if (word & WORD_REQUESTED)
        answer(thread, word);
    if (lease_sampler_dozes)
        lease_wake_sampler();
    return LAPSE_OK;
}

lapse_status thread_begin_wait(sampled_thread *thread, lapse_state cause, uint64_t holder)
{
    bool is_cause = cause > LAPSE_STATE_RUNNING && cause < LAPSE_STATE_COUNT;
    return is_cause ? leave_hosted_code(thread, cause, holder) : LAPSE_ERROR_ARGUMENT;
}

lapse_status thread_begin_foreign(sampled_thread *thread)
{
    return leave_hosted_code(thread, LAPSE_STATE_FOREIGN, 0);
}

lapse_status lapse_wait_end(lapse_thread *thread)
{
    return return_to_hosted_code(thread_of(thread));
}

lapse_status lapse_foreign_end(lapse_thread *thread)
{
    return return_to_hosted_code(thread_of(thread));
}

void lapse_world_stop(lapse_thread *thread)
{
    /* A collector that is not attached stops every thread that is. */
    static const sampled_thread unattached;
    collector = thread ? thread_of(thread) : &unattached;
}

void lapse_world_resume(lapse_thread *thread)
{
    (void)thread;
    collector = NULL;
}

const sampled_thread *thread_collector(void)
{
    return collector;
}
