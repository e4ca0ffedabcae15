/* A thread's changes of state. state-word.h has the protocol. */
#include "runtime/sampler/attached/capture.h"
#include "runtime/support/clock.h"

#include <errno.h>

/* Sending a signal takes a few microseconds, unless the sampler has lost its CPU. */
enum { POLLS_BEFORE_YIELD = 100 };
/* About as long as a request's signal is on its way. */
enum { JUST_BEFORE_EXIT_NS = 6000 };

static const void *_Atomic collector;

static uint64_t changed(uint64_t word, lapse_state state)
{
    return (word / WORD_CHANGE + 1) * WORD_CHANGE + ((uint64_t)state << WORD_STATE_SHIFT);
}

__attribute__((noinline)) static void queue_own_stack(attached_thread *thread, uint64_t word, queue_kind kind)
{
    const int saved_errno = errno;
    queue_record *record = queue_begin(&thread->common.queue, kind);
    if (record && kind == QUEUED_NO_ANSWER)
        queue_publish(&thread->common.queue, record, 0);
    else if (record)
        capture_anchored(thread, word, record);
    errno = saved_errno;
}

static void receive_signal_on_its_way(const attached_thread *thread)
{
    for (int polls = 0; thread->is_being_signalled; polls++) {
        if (polls < POLLS_BEFORE_YIELD)
            signals_deliver_pending();
        else
            system_yield();
    }
    signals_deliver_pending();
}

/* If the signal does not come, the thread claims the request itself. Where the signal is masked, the tick may
 * have been long ago, and this place says nothing about it. */
__attribute__((noinline)) static void let_signals_land(attached_thread *thread)
{
    thread->is_at_exit = true;
    if (thread->timers.are_armed)
        own_timers_leave(&thread->timers);
    receive_signal_on_its_way(thread);
    const uint64_t word = thread->word;
    if (word & WORD_REQUESTED && attached_claim_request(thread, word)) {
        /* The request may have been a new one. There is no further one until this is answered. */
        receive_signal_on_its_way(thread);
        queue_own_stack(thread, word, signals_are_masked() ? QUEUED_NO_ANSWER : QUEUED_ANSWER);
    }
    thread->is_at_exit = false;
}

/* See sites.h. */
__attribute__((noinline)) static void note_exit(attached_thread *thread)
{
    if (system_now_ns() - atomic_exchange(&thread->timer_stack_ns, 0) < JUST_BEFORE_EXIT_NS)
        queue_own_stack(thread, thread->word, QUEUED_EXIT);
}

static inline lapse_status leave_hosted_code(attached_thread *thread, lapse_state state, uint64_t holder)
{
    const lapse_status status = attached_check_own(thread);
    if (status != LAPSE_OK)
        return status;
    atomic_store_explicit(&thread->holder, holder, memory_order_relaxed);
    if (atomic_load_explicit(&thread->timer_stack_ns, memory_order_relaxed))
        note_exit(thread);
    for (;;) {
        uint64_t hosted = word_without_request(atomic_load_explicit(&thread->word, memory_order_acquire));
        if (!atomic_load_explicit(&thread->timers.are_armed, memory_order_relaxed) &&
            atomic_compare_exchange_strong(&thread->word, &hosted, changed(hosted, state)))
            return word_is_hosted(hosted) ? LAPSE_OK : LAPSE_ERROR_STATE;
        let_signals_land(thread);
    }
}

static inline lapse_status return_to_hosted_code(attached_thread *thread)
{
    const lapse_status status = attached_check_own(thread);
    if (status != LAPSE_OK)
        return status;
    uint64_t word = atomic_load_explicit(&thread->word, memory_order_relaxed);
    if (word_is_hosted(word))
        return LAPSE_ERROR_STATE;
    if (thread->timers.unserved_tick_ns)
        own_timers_return(thread, word);
    word = atomic_exchange(&thread->word, changed(word, LAPSE_STATE_RUNNING));
    if (word & WORD_REQUESTED)
        queue_own_stack(thread, word, QUEUED_ANSWER);
    source_resume_visits();
    return LAPSE_OK;
}

lapse_status thread_begin_wait(attached_thread *thread, lapse_state cause, uint64_t holder)
{
    const bool is_cause = cause > LAPSE_STATE_RUNNING && cause < LAPSE_STATE_COUNT;
    return is_cause ? leave_hosted_code(thread, cause, holder) : LAPSE_ERROR_ARGUMENT;
}

lapse_status thread_begin_foreign(attached_thread *thread)
{
    return leave_hosted_code(thread, LAPSE_STATE_FOREIGN, 0);
}

lapse_status lapse_wait_end(lapse_thread *thread)
{
    return return_to_hosted_code(attached_of_host(thread));
}

lapse_status lapse_foreign_end(lapse_thread *thread)
{
    return return_to_hosted_code(attached_of_host(thread));
}

/* A collector that is not attached stops every thread that is. */
void lapse_world_stop(lapse_thread *thread)
{
    collector = thread ? (const void *)thread : &collector;
}

void lapse_world_resume(lapse_thread *thread)
{
    (void)thread;
    collector = NULL;
}

bool attached_is_stopped(const attached_thread *thread)
{
    const void *stopper = collector;
    return stopper && stopper != thread;
}
