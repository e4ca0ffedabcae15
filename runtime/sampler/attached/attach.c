/* Attaching and detaching threads, and what they say about themselves. */
#include "runtime/sampler/attached/attached.h"
#include "runtime/sampler/threads.h"
#include "runtime/store/names.h"

#include <stdlib.h>

/* For so long a thread may spend more than its part on being sampled, as it does while rules are being
 * learnt. */
enum { PAUSE_CREDIT_NS = 5000000 };

lapse_status lapse_thread_attach(const char *name, lapse_thread **thread)
{
    if (!thread)
        return LAPSE_ERROR_ARGUMENT;
    if (thread_self)
        return LAPSE_ERROR_STATE;
    attached_thread *self = calloc(1, sizeof *self);
    if (!self)
        return LAPSE_ERROR_MEMORY;
    self->word = WORD_CHANGE;
    self->common.source = &attached_source;
    self->common.needs_sampler_thread = true;
    self->visits.is_selected = true;
    self->visits.pauses = (throttle){.credit_ns = PAUSE_CREDIT_NS, .parts = PAUSE_PARTS};
    const lapse_status status = threads_add_self(&self->common, name);
    if (status == LAPSE_OK)
        *thread = &self->host;
    return status;
}

lapse_status lapse_thread_detach(lapse_thread *thread)
{
    const lapse_status status = attached_check_own(attached_of_host(thread));
    if (status == LAPSE_OK)
        threads_remove_self();
    return status;
}

uint32_t lapse_thread_id(const lapse_thread *thread)
{
    return thread ? attached_of_host(thread)->common.id : 0;
}

lapse_status lapse_thread_set_name(lapse_thread *thread, const char *name)
{
    return thread ? names_set(NAMES_OF_THREADS, lapse_thread_id(thread), name) : LAPSE_ERROR_ARGUMENT;
}

lapse_status lapse_thread_set_task(lapse_thread *thread, uint64_t task)
{
    const lapse_status status = attached_check_own(attached_of_host(thread));
    if (status == LAPSE_OK)
        atomic_store_explicit(&attached_of_host(thread)->task, task, memory_order_relaxed);
    return status;
}

/* The range is empty while it changes, and a walk that starts outside the range trusts no address. */
lapse_status lapse_thread_set_stack(lapse_thread *thread, const void *low, size_t size)
{
    attached_thread *self = attached_of_host(thread);
    if (!thread || (low && (!size || size > UINTPTR_MAX - (uintptr_t)low)))
        return LAPSE_ERROR_ARGUMENT;
    if (attached_check_own(self) != LAPSE_OK || !word_is_hosted(self->word))
        return LAPSE_ERROR_STATE;
    volatile address_range *stack = &self->common.stack;
    stack->high = 0;
    stack->low = low ? (uintptr_t)low : self->common.own_stack.low;
    stack->high = low ? (uintptr_t)low + size : self->common.own_stack.high;
    return LAPSE_OK;
}
