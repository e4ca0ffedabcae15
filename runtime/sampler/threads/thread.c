/* Attaching and detaching threads. */
#include "runtime/sampler/threads/thread.h"
#include "runtime/process/code.h"
#include "runtime/sampler/sampler.h"
#include "runtime/sampler/signals.h"
#include "runtime/sampler/threads/mailbox.h"
#include "runtime/sampler/timing/track.h"
#include "runtime/store/names.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

SYSTEM_THREAD_LOCAL bool thread_is_adopted;

static pthread_key_t exit_key;
static int exit_key_error;

/* The sampler must not go on reading the stack of a thread that ended without detaching. */
static void detach_at_exit(void *thread)
{
    thread_self = thread; /* an emulated thread-local variable may be gone already */
    lapse_thread_detach(thread);
}

static void create_exit_key(void)
{
    exit_key_error = pthread_key_create(&exit_key, detach_at_exit);
}

static bool watch_exit(sampled_thread *thread)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    int error = exit_key_error ? exit_key_error : pthread_setspecific(exit_key, thread);
    if (error)
        errno = error;
    return !error;
}

uint32_t thread_new_id(void)
{
    static _Atomic uint32_t last_id;
    return ++last_id;
}

static lapse_status introduce(sampled_thread *thread, const char *name)
{
    thread->word = WORD_CHANGE;
    thread->track = track_new();
    if (!thread->track)
        return LAPSE_ERROR_MEMORY;
    thread->target = target_open(thread);
    if (!thread->target || !system_stack_range(&thread->stack) || !watch_exit(thread))
        return LAPSE_ERROR_SYSTEM;
    thread->own_stack = thread->stack;
    thread->id = thread_new_id();
    lapse_status status = names_set(NAMES_OF_THREADS, thread->id, name);
    thread_self = thread;
    return status == LAPSE_OK ? sampler_add_thread(thread) : status;
}

void thread_free(sampled_thread *thread)
{
    target_close(thread->target);
    mailbox_free(&thread->stack_box);
    mailbox_free(&thread->unasked_box);
    lease_free(&thread->lease);
    track_free(thread->track);
    free(thread);
}

static void dismiss(sampled_thread *thread)
{
    sampler_remove_thread(thread);
    thread_self = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    watch_exit(NULL);
    sampler_end_name(NAMES_OF_THREADS, thread->id);
    thread_free(thread);
}

lapse_status lapse_thread_attach(const char *name, lapse_thread **thread)
{
    if (!thread)
        return LAPSE_ERROR_ARGUMENT;
    if (thread_self || thread_is_adopted)
        return LAPSE_ERROR_STATE;
    code_prepare();
    sampled_thread *self = calloc(1, sizeof *self);
    if (!self)
        return LAPSE_ERROR_MEMORY;
    lapse_status status = introduce(self, name);
    if (status == LAPSE_OK)
        *thread = &self->host;
    else
        dismiss(self);
    return status;
}

lapse_status lapse_thread_detach(lapse_thread *thread)
{
    const lapse_status status = thread_check_own(thread_of(thread));
    if (status == LAPSE_OK)
        dismiss(thread_of(thread));
    return status;
}

uint32_t lapse_thread_id(const lapse_thread *thread)
{
    return thread ? thread_of(thread)->id : 0;
}

lapse_status lapse_thread_set_name(lapse_thread *thread, const char *name)
{
    return thread ? names_set(NAMES_OF_THREADS, lapse_thread_id(thread), name) : LAPSE_ERROR_ARGUMENT;
}

lapse_status lapse_thread_set_task(lapse_thread *thread, uint64_t task)
{
    const lapse_status status = thread_check_own(thread_of(thread));
    if (status == LAPSE_OK)
        atomic_store_explicit(&thread_of(thread)->task, task, memory_order_relaxed);
    return status;
}

/* The range is empty while it changes, and a walk that starts outside the range trusts no address. */
lapse_status lapse_thread_set_stack(lapse_thread *thread, const void *low, size_t size)
{
    sampled_thread *self = thread_of(thread);
    if (!thread || (low && (!size || size > UINTPTR_MAX - (uintptr_t)low)))
        return LAPSE_ERROR_ARGUMENT;
    if (self != thread_self || !word_is_hosted(self->word))
        return LAPSE_ERROR_STATE;
    volatile address_range *stack = &self->stack;
    stack->high = 0;
    stack->low = low ? (uintptr_t)low : self->own_stack.low;
    stack->high = low ? (uintptr_t)low + size : self->own_stack.high;
    return LAPSE_OK;
}
