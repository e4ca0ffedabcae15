/* Adopting and releasing threads. LOCK_SAMPLER guards the list. */
#include "runtime/sampler/adopted/adopted.h"
#include "runtime/sampler/adopted/ledger.h"
#include "runtime/sampler/sampler.h"
#include "runtime/store/names.h"
#include "runtime/support/lock.h"

#include <errno.h>
#include <stdlib.h>

static adopted_thread *threads;
static pthread_key_t exit_key;
static int exit_key_error;

static void start_sampling(adopted_thread *thread, const tick *now)
{
    if (!names_match(now->selection, thread->id, 0))
        return;
    lapse_clock clock = pulse_start(&thread->pulse, now->interval_ns);
    ledger_begin(thread, now);
    thread->reads_own_queue = now->mode == LAPSE_MODE_CPU;
    thread->clock = clock;
    now->store->stats.clocks |= clock;
}

static void stop_sampling(adopted_thread *thread, const tick *now)
{
    pulse_stop(&thread->pulse);
    ledger_end(thread, now);
    thread->clock = 0;
}

static void unlist(adopted_thread *thread)
{
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
}

static void free_thread(adopted_thread *thread)
{
    pulse_close(&thread->pulse);
    ledger_free(thread->ledger);
    system_unmap(thread->queue, QUEUE_BYTES);
    free(thread);
}

static void reset_in_child(adopted_thread *thread)
{
    pulse_reset_in_child(&thread->pulse);
    thread->clock = 0;
    thread->rest_until_cpu_ns = thread->filling_since_cpu_ns = thread->kernel_ns = 0;
    if (thread != adopted_self) {
        unlist(thread);
        free_thread(thread);
    }
}

static void on_event(sampler_event event, const tick *now)
{
    static void (*const while_sampled[SAMPLER_EVENT_COUNT])(adopted_thread *,
                                                            const tick *) = {[SAMPLER_VISIT] = ledger_visit,
                                                                             [SAMPLER_FLUSH] = ledger_flush,
                                                                             [SAMPLER_CLEAR] = ledger_begin,
                                                                             [SAMPLER_END] = stop_sampling};
    for (adopted_thread *thread = threads, *next = NULL; thread; thread = next) {
        next = thread->next;
        if (event == SAMPLER_FORKED)
            reset_in_child(thread);
        else if (event == SAMPLER_BEGIN)
            start_sampling(thread, now);
        else if (thread->clock)
            while_sampled[event](thread, now);
    }
}

static void enlist(adopted_thread *thread)
{
    tick now;
    lock_take(LOCK_SAMPLER);
    sampler_listen(on_event);
    thread->next = threads;
    thread->link = &threads;
    if (threads)
        threads->link = &thread->next;
    threads = thread;
    if (sampler_tick(&now))
        start_sampling(thread, &now);
    lock_drop(LOCK_SAMPLER);
}

static void release_at_exit(void *unused)
{
    (void)unused;
    lapse_thread_release();
}

static void create_exit_key(void)
{
    exit_key_error = pthread_key_create(&exit_key, release_at_exit);
}

static lapse_status prepare(adopted_thread *thread, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    thread->queue = system_map(QUEUE_BYTES);
    thread->ledger = ledger_new(!name);
    if (!thread->queue || !thread->ledger)
        return LAPSE_ERROR_MEMORY;
    if (!pulse_open(&thread->pulse) || !system_stack_range(&thread->stack))
        return LAPSE_ERROR_SYSTEM;
    errno = exit_key_error ? exit_key_error : pthread_setspecific(exit_key, thread);
    if (errno)
        return LAPSE_ERROR_SYSTEM;
    thread->id = thread_new_id();
    ledger_follow_name(thread);
    return name ? names_set(NAMES_OF_THREADS, thread->id, name) : LAPSE_OK;
}

static bool ask_for_visits(void)
{
    lock_take(LOCK_SAMPLER);
    const bool will_come = sampler_ask_for_visits();
    lock_drop(LOCK_SAMPLER);
    return will_come;
}

lapse_status lapse_thread_adopt(const char *name, lapse_safe_point_request *request, void *data)
{
    if (thread_is_adopted || thread_self)
        return LAPSE_ERROR_STATE;
    if (!request && !ask_for_visits())
        return LAPSE_ERROR_SYSTEM;
    code_prepare();
    adopted_thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return LAPSE_ERROR_MEMORY;
    thread->request = request;
    thread->request_data = data;
    lapse_status status = prepare(thread, name);
    if (status != LAPSE_OK) {
        free_thread(thread);
        return status;
    }
    thread_is_adopted = true;
    adopted_self = thread;
    enlist(thread);
    return LAPSE_OK;
}

lapse_status lapse_thread_release(void)
{
    adopted_thread *thread = adopted_self;
    tick now;
    if (!thread)
        return LAPSE_ERROR_STATE;
    lock_take(LOCK_SAMPLER);
    if (sampler_tick(&now) && thread->clock)
        stop_sampling(thread, &now);
    unlist(thread);
    lock_drop(LOCK_SAMPLER);
    thread_is_adopted = false;
    adopted_self = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    pthread_setspecific(exit_key, NULL);
    sampler_end_name(NAMES_OF_THREADS, thread->id);
    free_thread(thread);
    return LAPSE_OK;
}

lapse_status lapse_thread_request_in_waits(void)
{
    if (!adopted_self || !adopted_self->request)
        return LAPSE_ERROR_STATE;
    adopted_self->requests_in_waits = true;
    return LAPSE_OK;
}

lapse_origin lapse_request_origin(void)
{
    return adopted_origin;
}

lapse_status lapse_thread_rest(uint64_t nanoseconds)
{
    if (nanoseconds > LAPSE_LONGEST_INTERVAL_NS)
        return LAPSE_ERROR_ARGUMENT;
    if (!adopted_self)
        return LAPSE_ERROR_STATE;
    adopted_self->rest_until_cpu_ns = system_own_cpu_ns() + nanoseconds;
    return LAPSE_OK;
}

static void read_own_queue(adopted_thread *thread)
{
    tick now;
    const int saved_errno = errno;
    thread->needs_reading = false;
    lock_take(LOCK_SAMPLER);
    if (sampler_tick(&now) && thread->clock)
        ledger_read(thread, &now);
    lock_drop(LOCK_SAMPLER);
    errno = saved_errno;
}

lapse_status lapse_frames_supply(const lapse_host_frame *frames, size_t count)
{
    if ((count && !frames) || count > LAPSE_MOST_HOST_FRAMES)
        return LAPSE_ERROR_ARGUMENT;
    if (!adopted_self || !adopted_self->request)
        return LAPSE_ERROR_STATE;
    adopted_queue_frames(adopted_self, frames, count);
    if (adopted_self->needs_reading && adopted_self->reads_own_queue && !adopted_self->is_in_handler)
        read_own_queue(adopted_self);
    return LAPSE_OK;
}
