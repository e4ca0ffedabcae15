#include "runtime/sampler/suspend.h"
#include "runtime/sampler/coarse-clock.h"
#include "runtime/sampler/source.h"
#include "runtime/support/clock.h"
#include "runtime/support/lock.h"

#include <pthread.h>
#include <stdlib.h>

/* A precise sleep cannot be ended early, so a longer one is cut into parts. */
enum { LONGEST_SLEEP_NS = 2000000 };

/* LOCK_SAMPLER guards all but the first two fields. */
struct os_thread {
    sampled_thread *owner;
    native_thread thread;

    coarse_clock clock;
    uint64_t reported_ns, asked_ns, moved_ns;

    uint64_t timer_period_ns, timer_due_ns; /* of its CPU timer, which the sampler thread imitates */
    os_thread *next_timed;
};

/* Windows sets memory aside for all of it at once. */
const size_t largest_queue_bytes = 2 << 20;

static os_thread *timed;
static atomic_bool is_exiting;

static lapse_state state_of(const os_thread *self)
{
    return self->owner->source->state(self->owner);
}

/* ---- Suspend, walk, resume ---- */

/* Only the thread and the holder of LOCK_SAMPLER read `stack`, so neither sees it change. */
static void interrupt(const os_thread *self, interrupt_cause cause)
{
    sampled_thread *thread = self->owner;
    interruption event = {.cause = cause, .periods = 1};
    uintptr_t floor = 0;
    if (is_exiting || !native_thread_suspend(self->thread, &event.registers, &floor))
        return;
    const uintptr_t low = thread->stack.low;
    /* On a fiber, the floor is that of another stack. */
    thread->stack.low = range_holds(thread->stack, floor, 1) ? floor : low;
    thread->source->on_interrupt(thread, &event);
    thread->stack.low = low;
    native_thread_resume(self->thread);
}

/* ---- The sampler thread and its helper ---- */

/* A collector suspends the host's threads. If one of those suspended the collector at the same instant,
 * neither would run again. So a host's thread that needs a stack has a helper thread take it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER, request_changed = PTHREAD_COND_INITIALIZER;
static const os_thread *requested;
static atomic_uint wakes;

static void (*sampler_routine)(void);
static SYSTEM_THREAD_LOCAL bool is_sampler_thread;
static bool has_helper;

static void *serve_requests(void *unused)
{
    pthread_mutex_lock(&mutex);
    for (;;) {
        while (!requested)
            pthread_cond_wait(&request_changed, &mutex);
        interrupt(requested, INTERRUPT_REQUEST);
        requested = NULL;
        pthread_cond_broadcast(&request_changed);
    }
    return unused;
}

static void ask_helper(const os_thread *self)
{
    pthread_mutex_lock(&mutex);
    requested = self;
    pthread_cond_broadcast(&request_changed);
    while (requested)
        pthread_cond_wait(&request_changed, &mutex);
    pthread_mutex_unlock(&mutex);
}

static void *run_sampler(void *unused)
{
    is_sampler_thread = true;
    sampler_routine();
    return unused;
}

/* Windows ends the other threads before the one that exits, which nobody would then resume. */
static void stop_suspending(void)
{
    is_exiting = true;
    if (lock_take_or_give_up(LOCK_SAMPLER))
        lock_drop(LOCK_SAMPLER);
}

/* The threads that waited on these are gone. */
static void enter_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    woken = request_changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    has_helper = false;
    timed = NULL;
}

static void watch_process(void)
{
    atexit(stop_suspending);
    pthread_atfork(NULL, NULL, enter_child);
}

bool sampler_thread_start(void (*run)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_process);
    sampler_routine = run;
    has_helper = has_helper || helper_thread_start(serve_requests);
    return has_helper && helper_thread_start(run_sampler);
}

/* Suspension interrupts no system call, so it also serves for the frames inside a foreign call. */
static void fire_cpu_timers(void)
{
    for (os_thread *self = timed; self; self = self->next_timed) {
        if (state_of(self) != LAPSE_STATE_FOREIGN || self->clock.estimate_ns < self->timer_due_ns)
            continue;
        self->timer_due_ns = self->clock.estimate_ns + self->timer_period_ns / 2;
        interrupt(self, INTERRUPT_CPU_TIMER);
    }
}

static void wait_for_wake(unsigned seen)
{
    pthread_mutex_lock(&mutex);
    while (wakes == seen)
        pthread_cond_wait(&woken, &mutex);
    pthread_mutex_unlock(&mutex);
}

void sampler_thread_sleep_until(uint64_t deadline_ns)
{
    fire_cpu_timers();
    unsigned seen = wakes;
    lock_drop(LOCK_SAMPLER);
    if (deadline_ns == SLEEP_FOREVER)
        wait_for_wake(seen);
    for (uint64_t now_ns; wakes == seen && (now_ns = system_now_ns()) < deadline_ns;)
        precise_sleep_until(deadline_ns - now_ns > LONGEST_SLEEP_NS ? now_ns + LONGEST_SLEEP_NS
                                                                    : deadline_ns);
    lock_take(LOCK_SAMPLER);
}

void sampler_thread_wake(void)
{
    pthread_mutex_lock(&mutex);
    wakes++;
    pthread_cond_signal(&woken);
    pthread_mutex_unlock(&mutex);
}

/* ---- Interruptions: each has landed when os_thread_interrupt returns ---- */

void signals_enable(void)
{
}

void signals_disable(void)
{
}

bool signals_need_renewal(void)
{
    return false;
}

void signals_deliver_pending(void)
{
}

bool signals_are_masked(void)
{
    return false;
}

/* ---- Threads ---- */

os_thread *os_thread_open(sampled_thread *owner)
{
    os_thread *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (os_thread){.owner = owner, .thread = native_thread_open()};
    if (self->thread)
        return self;
    free(self);
    return NULL;
}

/* Its CPU timer has been turned off. */
void os_thread_close(os_thread *self)
{
    if (self)
        native_thread_close(self->thread);
    free(self);
}

void os_thread_reset_in_child(os_thread *self)
{
    *self = (os_thread){.owner = self->owner, .thread = native_thread_open()};
}

/* Where the system does not say: hosted code seldom blocks, and a foreign call is taken to run for as long
 * as its clock keeps moving. */
static bool may_be_running(const os_thread *self, uint64_t now_ns)
{
    const lapse_state state = state_of(self);
    if (state != LAPSE_STATE_RUNNING && state != LAPSE_STATE_FOREIGN)
        return false;
    const os_thread_status status = native_thread_status(self->thread);
    if (status != THREAD_UNKNOWN)
        return status == THREAD_READY;
    return state == LAPSE_STATE_RUNNING || now_ns - self->moved_ns < COARSE_CLOCK_LAG_NS;
}

uint64_t os_thread_cpu_ns(os_thread *self)
{
    uint64_t now_ns = system_now_ns();
    if (now_ns - self->asked_ns >= COARSE_CLOCK_ASK_NS) {
        uint64_t reported_ns = native_thread_cpu_ns(self->thread);
        if (self->asked_ns && reported_ns != self->reported_ns)
            self->moved_ns = now_ns;
        self->reported_ns = reported_ns;
        self->asked_ns = now_ns;
    }
    return coarse_clock_read(&self->clock, self->reported_ns, now_ns, may_be_running(self, now_ns));
}

void os_thread_interrupt(const os_thread *self)
{
    if (is_sampler_thread)
        interrupt(self, INTERRUPT_REQUEST);
    else
        ask_helper(self);
}

/* Suspension also reaches a thread that is in the kernel. */
uint64_t os_thread_hidden_kernel_ns(const os_thread *self)
{
    (void)self;
    return 0;
}

void os_thread_set_cpu_timer(os_thread *self, uint64_t period_ns)
{
    if (period_ns && !self->timer_period_ns) {
        self->next_timed = timed;
        timed = self;
    } else if (!period_ns && self->timer_period_ns) {
        os_thread **link = &timed;
        while (*link != self)
            link = &(*link)->next_timed;
        *link = self->next_timed;
    }
    self->timer_period_ns = period_ns;
}

os_thread_status os_thread_observe(const os_thread *self)
{
    return native_thread_status(self->thread);
}

bool os_thread_blocked_registers(const os_thread *self, cpu_registers *registers)
{
    uintptr_t floor;
    if (is_exiting || !native_thread_suspend(self->thread, registers, &floor))
        return false;
    native_thread_resume(self->thread);
    return true;
}
