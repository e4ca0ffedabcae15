#include "runtime/sampler/threads.h"
#include "runtime/process/code.h"
#include "runtime/sampler/sampler.h"
#include "runtime/support/clock.h"
#include "runtime/support/lock.h"

#include <errno.h>
#include <pthread.h>

static pthread_key_t exit_key;
static int exit_key_error;

/* The sampler must not go on reading the stack of a thread that has ended. */
static void remove_at_exit(void *thread)
{
    thread_self = thread; /* an emulated thread-local variable may be gone already */
    if (thread)           /* winpthreads also calls this for a value that was set back to null */
        threads_remove_self();
}

static void create_exit_key(void)
{
    exit_key_error = pthread_key_create(&exit_key, remove_at_exit);
}

static bool watch_exit(sampled_thread *thread)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    const int error = exit_key_error ? exit_key_error : pthread_setspecific(exit_key, thread);
    if (error)
        errno = error;
    return !error;
}

void threads_free(sampled_thread *thread)
{
    os_thread_close(thread->os);
    queue_free(&thread->queue);
    thread->source->free(thread);
}

static void forget_self(sampled_thread *thread)
{
    thread_self = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    watch_exit(NULL);
    sampler_end_name(NAMES_OF_THREADS, thread->id);
    threads_free(thread);
}

static lapse_status add(sampled_thread *thread, const char *name)
{
    thread->os = os_thread_open(thread);
    if (!thread->os || !system_stack_range(&thread->stack) || !watch_exit(thread))
        return LAPSE_ERROR_SYSTEM;
    thread->own_stack = thread->stack;
    thread->weigher.thread = thread->id = names_new_thread_id();
    lapse_status status = names_set(NAMES_OF_THREADS, thread->id, name);
    if (status != LAPSE_OK)
        return status;
    thread_self = thread;
    lock_take(LOCK_SAMPLER);
    status = sampler_add_thread(thread);
    lock_drop(LOCK_SAMPLER);
    return status;
}

lapse_status threads_add_self(sampled_thread *thread, const char *name)
{
    code_prepare();
    const lapse_status status = add(thread, name);
    if (status != LAPSE_OK)
        forget_self(thread);
    return status;
}

/* The wait for the lock is none of the program's doing, so the thread's time ends before it. */
void threads_remove_self(void)
{
    sampled_thread *thread = thread_self;
    thread->leaving_ns = system_now_ns();
    lock_take(LOCK_SAMPLER);
    sampler_remove_thread(thread);
    lock_drop(LOCK_SAMPLER);
    forget_self(thread);
}

/* ---- Walks on behalf of a thread ---- */

static lapse_entry scratch[STACK_ENTRY_LIMIT];

void source_read_stack(queue_record *record, kept_stack *into)
{
    deferred_walk_finish(&record->stack, into, scratch);
}

void source_walk(stack_walk *walk, kept_stack *into)
{
    kept_stack_walk(into, walk, scratch);
}
