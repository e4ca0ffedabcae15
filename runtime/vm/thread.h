/* Threads that run hosted code. Each task has one. */
#ifndef LAPSE_VM_THREAD_H
#define LAPSE_VM_THREAD_H

#include "runtime/vm/error.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/heap_sampling.h"

#include <pthread.h>
#include <signal.h>

/* Written by its own thread only, except where noted. */
typedef struct Thread {
    lapse_thread *sampled;
    Handler *handler;
    Value thrown; /* the Thrown being handled, or `nothing` */
    Value task;   /* the library's Task, or `nothing` */
    uint64_t task_id;
    uint64_t random_state[4]; /* for the library's `rand`; seeded by the OS */
    uint64_t world;           /* see world.h */
    struct WorldPin *pins;
    uint32_t lock_depth;
    volatile sig_atomic_t interrupted; /* set by the handler of Ctrl-C */

    uint64_t allocated_bytes, allocated_objects;
    uint64_t next_sampled_object; /* any thread may reset it, to say that the rate has changed */
    HeapSampling sampling;
    void *free_lists[HEAP_SMALL_LIMIT / HEAP_GRANULE + 1];

    pthread_t handle;
    _Atomic bool has_handle; /* false until the thread runs */

    struct Thread *next, *previous; /* under the list's lock */
} Thread;

extern _Thread_local Thread *current_thread;
/* Recursion that passes this address raises StackOverflowError. */
extern _Thread_local uintptr_t thread_stack_limit;

/* Every recursive C function calls this, or has a depth limit. */
static inline void thread_check_stack(void)
{
    if ((uintptr_t)__builtin_frame_address(0) < thread_stack_limit)
        error_raise_stack_overflow();
}

/* Raises InterruptException if one is pending. */
void thread_check_interrupt(void);

/* Calls the hosted `function()` on a new thread, and returns its task id. The function should catch
 * its own exceptions. */
uint64_t thread_spawn(Value task, Value function);
/* Runs `body(data)` on the first hosted thread, and returns when it does. */
void thread_run_main(void (*body)(void *data), void *data);

/* Runs `wait(data)`, which may block. Neither the sampler nor the collector signals the thread
 * meanwhile, so `wait` must not allocate, raise or store a pointer to the heap. Ctrl-C makes its system
 * call fail with EINTR: the caller then calls thread_check_interrupt, and waits again. Keeps errno. */
void thread_wait(lapse_state cause, uint64_t holder, void (*wait)(void *data), void *data);

/* Runs `call(data)`, which is foreign code, under the same rules. */
void thread_call_foreign(void (*call)(void *data), void *data);

/* Runs `call(data)`, which may use the heap even if the thread is inside a foreign call. Any thread may call
 * it, but only a hosted one gains that right. */
void thread_call_collected(void (*call)(void *data), void *data);

/* Calls `visit` for each hosted thread, while none starts or ends. It must not raise. */
void threads_visit(void (*visit)(Thread *thread, void *data), void *data);

/* The lock on types, methods, modules and what is inferred from them. A thread may take it again. */
void runtime_lock(void);
void runtime_unlock(void);

/* Returns the previous activity, for the caller to put back. */
static inline uint32_t thread_set_activity(Thread *thread, uint32_t activity)
{
    uint32_t previous = thread->sampled->activity;
    thread->sampled->activity = activity;
    return previous;
}

#endif
