#include "runtime/sampler/system/suspend.h"
#include "runtime/sampler/system/coarse-clock.h"
#include "runtime/sampler/threads/thread.h"
#include "runtime/support/lock.h"

#include <pthread.h>
#include <stdlib.h>

/* The alarm cannot be woken early, so a longer sleep is cut into parts. */
enum { LONGEST_ALARM_NS = 2000000 };

/* LOCK_SAMPLER guards all but the first two fields. */
struct target {
    sampled_thread *owner;
    victim thread;

    coarse_clock clock;
    uint64_t reported_ns, asked_ns, moved_ns;

    uint64_t watch_period_ns, watch_due_ns; /* on the CPU clock */
    target *next_watched;
};

SYSTEM_THREAD_LOCAL sampled_thread *thread_self;

static target *watched;
static atomic_bool is_exiting;

/* ---- Suspend, walk, resume ---- */

typedef void stopped_action(sampled_thread *thread, const cpu_registers *registers);

/* Only the thread and the holder of LOCK_SAMPLER read `stack`, so neither sees it change. */
static void while_suspended(const target *self, stopped_action *action)
{
    sampled_thread *thread = self->owner;
    cpu_registers registers;
    uintptr_t low = thread->stack.low, floor = low;
    if (is_exiting || !victim_suspend(self->thread, &registers, &floor))
        return;
    /* On a fiber, the floor is that of another stack. */
    thread->stack.low = range_holds(thread->stack, floor, 1) ? floor : low;
    action(thread, &registers);
    thread->stack.low = low;
    victim_resume(self->thread);
}

static void answer_request(sampled_thread *thread, const cpu_registers *registers)
{
    uint64_t word = thread->word;
    if (word_is_hosted(word) && word & WORD_REQUESTED && thread_claim_request(thread, word))
        capture_interrupted(thread, registers);
}

static void look_inside_call(sampled_thread *thread, const cpu_registers *registers)
{
    if (word_state(thread->word) == LAPSE_STATE_FOREIGN)
        capture_unasked(thread, thread->word, registers);
}

/* ---- The sampler thread and its deputy ---- */

/* A collector suspends the host's threads. If one of those suspended the collector at the same instant,
 * neither would run again. So a host's thread that needs a stack has the deputy take it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER, errand_changed = PTHREAD_COND_INITIALIZER;
static const target *errand;
static atomic_uint wakes;

static void (*timer_routine)(void);
static SYSTEM_THREAD_LOCAL bool is_sampler_thread;
static bool has_deputy;

static void *run_errands(void *unused)
{
    pthread_mutex_lock(&mutex);
    for (;;) {
        while (!errand)
            pthread_cond_wait(&errand_changed, &mutex);
        while_suspended(errand, answer_request);
        errand = NULL;
        pthread_cond_broadcast(&errand_changed);
    }
    return unused;
}

static void send_deputy(const target *self)
{
    pthread_mutex_lock(&mutex);
    errand = self;
    pthread_cond_broadcast(&errand_changed);
    while (errand)
        pthread_cond_wait(&errand_changed, &mutex);
    pthread_mutex_unlock(&mutex);
}

static void *timer_main(void *unused)
{
    is_sampler_thread = true;
    timer_routine();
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
    woken = errand_changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    has_deputy = false;
    watched = NULL;
}

static void watch_process(void)
{
    atexit(stop_suspending);
    pthread_atfork(NULL, NULL, enter_child);
}

bool timer_thread_start(void (*run)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_process);
    timer_routine = run;
    has_deputy = has_deputy || alarm_thread_start(run_errands);
    return has_deputy && alarm_thread_start(timer_main);
}

/* Suspension interrupts no system call, so it also serves for the frames inside a foreign call. */
static void visit_watched(void)
{
    for (target *self = watched; self; self = self->next_watched) {
        const sampled_thread *thread = self->owner;
        if (word_state(thread->word) != LAPSE_STATE_FOREIGN || thread->unasked_box.status != MAILBOX_OPEN ||
            self->clock.estimate_ns < self->watch_due_ns)
            continue;
        self->watch_due_ns = self->clock.estimate_ns + self->watch_period_ns / 2;
        while_suspended(self, look_inside_call);
    }
}

static void wait_for_wake(unsigned seen)
{
    pthread_mutex_lock(&mutex);
    while (wakes == seen)
        pthread_cond_wait(&woken, &mutex);
    pthread_mutex_unlock(&mutex);
}

void timer_sleep_until(uint64_t deadline_ns)
{
    visit_watched();
    unsigned seen = wakes;
    lock_drop(LOCK_SAMPLER);
    if (deadline_ns == TIMER_NEVER)
        wait_for_wake(seen);
    for (uint64_t now_ns; wakes == seen && (now_ns = system_now_ns()) < deadline_ns;)
        alarm_wait_until(deadline_ns - now_ns > LONGEST_ALARM_NS ? now_ns + LONGEST_ALARM_NS : deadline_ns);
    lock_take(LOCK_SAMPLER);
}

void timer_wake(void)
{
    pthread_mutex_lock(&mutex);
    wakes++;
    pthread_cond_signal(&woken);
    pthread_mutex_unlock(&mutex);
}

/* ---- Interruptions: each has landed when target_interrupt returns ---- */

bool signals_enable(void)
{
    return true;
}

void signals_disable(void)
{
}

void signals_deliver_pending(void)
{
}

/* ---- Targets ---- */

target *target_open(sampled_thread *owner)
{
    target *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (target){.owner = owner, .thread = victim_open()};
    if (self->thread)
        return self;
    free(self);
    return NULL;
}

/* The sampler has stopped watching a thread before it lets it go. */
void target_close(target *self)
{
    if (self)
        victim_close(self->thread);
    free(self);
}

void target_reset_in_child(target *self)
{
    *self = (target){.owner = self->owner, .thread = self->owner == thread_self ? victim_open() : 0};
}

/* Where the system does not say: hosted code seldom blocks, and a foreign call is taken to run for as long
 * as its clock keeps moving. */
static bool may_be_running(const target *self, uint64_t now_ns)
{
    uint64_t word = self->owner->word;
    if (word_is_wait(word))
        return false;
    const target_status status = victim_status(self->thread);
    if (status != TARGET_UNKNOWN)
        return status == TARGET_READY;
    return word_is_hosted(word) || now_ns - self->moved_ns < COARSE_CLOCK_LAG_NS;
}

uint64_t target_cpu_ns(target *self)
{
    uint64_t now_ns = system_now_ns();
    if (now_ns - self->asked_ns >= COARSE_CLOCK_ASK_NS) {
        uint64_t reported_ns = victim_cpu_ns(self->thread);
        if (self->asked_ns && reported_ns != self->reported_ns)
            self->moved_ns = now_ns;
        self->reported_ns = reported_ns;
        self->asked_ns = now_ns;
    }
    return coarse_clock_read(&self->clock, self->reported_ns, now_ns, may_be_running(self, now_ns));
}

void target_interrupt(const target *self)
{
    if (is_sampler_thread)
        while_suspended(self, answer_request);
    else
        send_deputy(self);
}

void target_watch(target *self, uint64_t period_ns)
{
    if (period_ns && !self->watch_period_ns) {
        self->next_watched = watched;
        watched = self;
    } else if (!period_ns && self->watch_period_ns) {
        target **link = &watched;
        while (*link != self)
            link = &(*link)->next_watched;
        *link = self->next_watched;
    }
    self->watch_period_ns = period_ns;
}

target_status target_observe(const target *self)
{
    return victim_status(self->thread);
}

bool target_blocked_registers(const target *self, cpu_registers *registers)
{
    uintptr_t floor;
    if (is_exiting || !victim_suspend(self->thread, registers, &floor))
        return false;
    victim_resume(self->thread);
    return true;
}
