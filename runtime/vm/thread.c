#include "runtime/vm/thread.h"

#include "runtime/vm/ending.h"
#include "runtime/vm/vm.h"

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <errno.h>
#include <gc/gc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

/* A stack holds 100,000 interpreted calls, and costs only the pages that are touched. The reserve
 * is for C code that does not check: LLVM, the collector and foreign calls. */
enum { STACK_BYTES = 128 << 20, STACK_RESERVE = 8 << 20, SIGNAL_STACK_BYTES = 1 << 20 };

_Thread_local Thread *current_thread;
_Thread_local uintptr_t thread_stack_limit;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER, the_runtime_lock = PTHREAD_MUTEX_INITIALIZER;
static Thread *threads;
static _Atomic uint32_t thread_count;
static lapse_function start_and_end;

typedef struct {
    Thread *thread;
    void (*body)(void *data);
    void *data;
    const sigset_t *signal_mask; /* to adopt, or null to leave Ctrl-C to the first thread */
} Launch;

void runtime_lock(void)
{
    if (!current_thread->lock_depth++)
        pthread_mutex_lock(&the_runtime_lock);
}

void runtime_unlock(void)
{
    if (!--current_thread->lock_depth)
        pthread_mutex_unlock(&the_runtime_lock);
}

void threads_visit(void (*visit)(Thread *thread, void *data), void *data)
{
    pthread_mutex_lock(&list_lock);
    for (Thread *thread = threads; thread; thread = thread->next)
        visit(thread, data);
    pthread_mutex_unlock(&list_lock);
}

static Thread *enlist(Value task, uint64_t world)
{
    static _Atomic uint64_t task_ids;
    Thread *thread = GC_malloc_uncollectable(sizeof *thread);
    if (!thread)
        error_raise_out_of_memory();
    thread->thrown = value_nothing;
    thread->task = task;
    thread->task_id = ++task_ids;
    thread->world = world;
    if (getentropy(thread->random_state, sizeof thread->random_state))
        error_fatal("the system gives no random numbers: %s", strerror(errno));
    thread->sampling.random = thread->random_state[0];

    pthread_mutex_lock(&list_lock);
    thread->next = threads;
    if (threads)
        threads->previous = thread;
    threads = thread;
    thread_count++;
    pthread_mutex_unlock(&list_lock);
    return thread;
}

static void delist(Thread *thread)
{
    pthread_mutex_lock(&list_lock);
    *(thread->previous ? &thread->previous->next : &threads) = thread->next;
    if (thread->next)
        thread->next->previous = thread->previous;
    thread_count--;
    heap_add_totals(thread->allocated_bytes, thread->allocated_objects);
    pthread_mutex_unlock(&list_lock);
    GC_free(thread);
}

/* Joining and leaving the collector wait for its lock. The frame gives that time a name in a profile. */
static void run_collected(Launch *data)
{
    lapse_thread *sampled = data->thread->sampled;
    lapse_frame frame;
    lapse_frame_push(sampled, &frame, start_and_end, 0);
    struct GC_stack_base base;
    if (GC_get_stack_base(&base) != GC_SUCCESS || GC_register_my_thread(&base) != GC_SUCCESS)
        error_fatal("the collector does not take a new thread");
    const Launch launch = *data;
    GC_free(data);
    thread_stack_limit = (uintptr_t)base.mem_base - STACK_BYTES + STACK_RESERVE;
    current_thread = launch.thread;
    lapse_frame_pop(sampled, &frame);
    launch.body(launch.data);
    lapse_frame_push(sampled, &frame, start_and_end, 0);
    current_thread = NULL;
    delist(launch.thread);
    GC_unregister_my_thread();
    lapse_frame_pop(sampled, &frame);
}

/* Attaching and detaching take the sampler's lock. The collector must not stop a thread that holds it,
 * or the whole collection would go unsampled, so it knows the thread only in between. */
static void *run_thread(void *data)
{
    Launch *launch = data;
    if (launch->signal_mask)
        pthread_sigmask(SIG_SETMASK, launch->signal_mask, NULL);
    /* For the handlers of fatal signals, which mask the collector's: it could not scan this stack. */
    stack_t signal_stack = {.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
    lapse_thread *sampled;
    if (!signal_stack.ss_sp || lapse_thread_attach(launch->signal_mask ? "main" : NULL, &sampled))
        error_fatal("out of memory for a thread");
    sigaltstack(&signal_stack, NULL);
    uint64_t task_id = launch->thread->task_id;
    lapse_thread_set_task(sampled, task_id);
    launch->thread->sampled = sampled;
    launch->thread->handle = pthread_self();
    launch->thread->has_handle = true;
    run_collected(launch);
    lapse_thread_detach(sampled);
    lapse_task_end(task_id);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(signal_stack.ss_sp);
    return NULL;
}

static int start_thread(const Launch *launch, pthread_t *handle)
{
    Launch *copy = GC_malloc_uncollectable(sizeof *copy);
    if (!copy)
        return ENOMEM;
    *copy = *launch;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failure = pthread_create(handle, &attributes, run_thread, copy);
    pthread_attr_destroy(&attributes);
    if (failure)
        GC_free(copy);
    return failure;
}

static void call_function(void *function)
{
    vm_call(&function, 1);
}

static void run_task(void *function)
{
    error_catch(call_function, function);
}

uint64_t thread_spawn(Value task, Value function)
{
    Thread *thread = enlist(task, current_thread->world);
    uint64_t id = thread->task_id;
    sigset_t interrupt, mask;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, &mask);
    pthread_t handle;
    int failure = start_thread(&(Launch){thread, run_task, function, NULL}, &handle);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (failure) {
        delist(thread);
        error_raise_message("ErrorException", "cannot start a thread for a task: %s", strerror(failure));
    }
    pthread_detach(handle);
    return id;
}

/* The process's first thread has a stack of the user's choosing, so it only waits for one of ours. */
void thread_run_main(void (*body)(void *data), void *data)
{
    Thread *thread = enlist(NULL, 0);
    lapse_function_register("start or end of a task", "", true, &start_and_end);
    /* Where this fails, a report still says how much CPU time those threads used. */
    lapse_sample_library_threads();
    sigset_t all, mask;
    sigfillset(&all);
    if (GC_get_suspend_signal() > 0) {
        sigdelset(&all, GC_get_suspend_signal());
        sigdelset(&all, GC_get_thr_restart_signal());
    }
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    pthread_t handle;
    int failure = start_thread(&(Launch){thread, body, data, &mask}, &handle);
    if (failure)
        error_fatal("cannot start the first thread: %s", strerror(failure));
    GC_unregister_my_thread();
    pthread_join(handle, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

typedef struct {
    void (*call)(void *data);
    void *data;
    int error;
} Blocking;

static void *call_blocking(void *data)
{
    Blocking *blocking = data;
    errno = blocking->error;
    blocking->call(blocking->data);
    blocking->error = errno;
    return NULL;
}

/* A thread that is alone cannot be stopped for a collection, and need not pay for the collector's lock. */
static void call_unstoppable(GC_fn_type wrapper, void (*call)(void *data), void *data)
{
    if (thread_count == 1) {
        call(data);
        return;
    }
    Blocking blocking = {call, data, errno};
    GC_do_blocking(wrapper, &blocking);
    errno = blocking.error;
}

void thread_wait(lapse_state cause, uint64_t holder, void (*wait)(void *data), void *data)
{
    lapse_thread *sampled = current_thread->sampled;
    lapse_wait_begin(sampled, cause, holder);
    call_unstoppable(call_blocking, wait, data);
    lapse_wait_end(sampled);
}

/* The section lies inside GC_do_blocking, so that a call is never stopped with the collector's lock. */
static void *call_in_section(void *blocking)
{
    ending_enter(SECTION_FOREIGN);
    call_blocking(blocking);
    ending_leave(SECTION_FOREIGN);
    return NULL;
}

/* No other task can end the process under a thread that is alone, so that needs no section. */
void thread_call_foreign(void (*call)(void *data), void *data)
{
    lapse_thread *sampled = current_thread->sampled;
    lapse_foreign_begin(sampled);
    call_unstoppable(call_in_section, call, data);
    lapse_foreign_end(sampled);
}

void thread_call_collected(void (*call)(void *data), void *data)
{
    if (current_thread)
        GC_call_with_gc_active(call_blocking, &(Blocking){call, data, errno});
    else
        call(data);
}
