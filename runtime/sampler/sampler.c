/* The sampler thread, its schedule, and the threads that it visits. LOCK_SAMPLER guards everything here. */
#include "runtime/sampler/sampler.h"
#include "runtime/process/code.h"
#include "runtime/sampler/signals.h"
#include "runtime/sampler/timing/track.h"
#include "runtime/support/hash.h"
#include "runtime/support/lock.h"

enum { DEFAULT_INTERVAL_NS = 1000000 };
/* The sampler thread uses at most a quarter of a core. Its credit pays for a first look at many threads.
 * Even on credit it rests after each tick, for its usual share of that tick's cost up to a limit. */
enum { WORK_PARTS = 4, WORK_CREDIT_NS = 100000000, REST_ON_CREDIT_NS = 120000 };
/* What a thread that shares its core loses at each tick, beyond the sampler thread's own time. */
enum { SWITCH_NS = 10000 };
/* Long enough for a thread that is waiting for a CPU to get one. */
enum { ANSWER_WAIT_NS = 50000000, ANSWER_POLL_NS = 10000 };

/* Threads that are adopted or hold a lease queue their stacks, and need a visit only this often. */
enum { DOZE_TICKS = LEASE_PROMPT_SLOTS * 3 / 4 };

static store stores[] = {[LAPSE_STORE_TIME] = STORE_EMPTY, [LAPSE_STORE_ALLOCATIONS] = STORE_EMPTY};
static bool sampling;
static lapse_mode mode;
static const char *selection;
static table threads = TABLE_OF(sampled_thread *, 0);

static schedule plan = {.interval_ns = DEFAULT_INTERVAL_NS, .jitter = true};
static uint64_t plan_time_ns; /* the schedule's time, as of `resumed_ns` */
static uint64_t resumed_ns;
static uint64_t ticks_served, last_cost_ns;
static uint64_t dozes_until; /* the ticks before this one need no visit */
static bool is_crowded;
static estate ended_threads;
static bool has_sampler_thread, wants_visits;
static void (*listener)(sampler_event, const tick *);

store *sampler_store(lapse_store which)
{
    return &stores[which];
}

static sampled_thread **thread_list(void)
{
    return threads.items;
}

static void for_each_thread(void (*action)(sampled_thread *, const tick *), const tick *now)
{
    for (uint32_t i = 0; i < threads.count; i++)
        action(thread_list()[i], now);
}

static tick tick_at(uint64_t now_ns)
{
    uint64_t count = schedule_ticks_until(&plan, plan_time_ns + (sampling ? now_ns - resumed_ns : 0));
    return (tick){.count = count,
                  .dozed = count < dozes_until ? count : dozes_until,
                  .now_ns = now_ns,
                  .interval_ns = plan.interval_ns,
                  .plan = &plan,
                  .origin_ns = resumed_ns - plan_time_ns,
                  .last_cost_ns = last_cost_ns,
                  .is_crowded = is_crowded,
                  .mode = mode,
                  .selection = selection,
                  .names_version = names_version(),
                  .collector = thread_collector(),
                  .store = &stores[LAPSE_STORE_TIME]};
}

static tick tick_now(void)
{
    return tick_at(system_now_ns());
}

bool sampler_tick(tick *now)
{
    *now = tick_now();
    return sampling;
}

void sampler_listen(void (*on_event)(sampler_event event, const tick *now))
{
    listener = on_event;
}

static void announce(sampler_event event, const tick *now)
{
    if (listener)
        listener(event, now);
}

/* ---- The sampler thread ---- */

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static bool any_thread_is_hosted(void)
{
    for (uint32_t i = 0; i < threads.count; i++)
        if (track_is_hosted(thread_list()[i]))
            return true;
    return false;
}

static void count_ticks(const tick *now)
{
    if (any_thread_is_hosted())
        now->store->stats.hosted_ns += (now->count - ticks_served) * now->interval_ns;
    ticks_served = now->count;
}

static uint64_t due_ns(uint64_t tick_number)
{
    return resumed_ns + schedule_time_of(&plan, tick_number) - plan_time_ns;
}

/* Whoever holds a lease is in hosted code. */
static void end_doze(const tick *now)
{
    lease_sampler_dozes = false;
    dozes_until = now->dozed;
    if (now->dozed <= ticks_served)
        return;
    if (threads.count) {
        now->store->stats.ticks += now->dozed - ticks_served;
        now->store->stats.hosted_ns += (now->dozed - ticks_served) * now->interval_ns;
    }
    ticks_served = now->dozed;
}

static bool threads_need_no_visit(uint64_t until_ns)
{
    bool any_lease = false;
    for (uint32_t i = 0; i < threads.count; i++) {
        bool holds_lease = thread_list()[i]->lease.status == LEASE_HELD;
        if (!holds_lease && !track_is_idle(thread_list()[i], until_ns))
            return false;
        any_lease |= holds_lease;
    }
    return any_lease || !threads.count;
}

static void doze_if_possible(void)
{
    uint64_t until = ticks_served + DOZE_TICKS;
    if (mode != LAPSE_MODE_CPU || !threads_need_no_visit(due_ns(until)))
        return;
    lease_sampler_dozes = threads.count != 0;
    if (threads_need_no_visit(due_ns(until)))
        dozes_until = until;
}

/* Returns the earliest time for the next. */
static uint64_t visit(const tick *now, throttle *work, uint64_t *cpu_ns)
{
    for (uint32_t i = 0; i < threads.count; i++)
        if (!thread_list()[i]->left_ns)
            track_visit(thread_list()[i], now);
    announce(SAMPLER_VISIT, now);
    count_ticks(now);
    now->store->stats.ticks++;
    is_crowded = threads.count && timer_is_crowded();
    uint64_t cost = system_own_cpu_ns() - *cpu_ns;
    *cpu_ns += cost;
    now->store->stats.sampler_cpu_ns += cost;
    last_cost_ns = cost + SWITCH_NS;
    throttle_charge(work, now->now_ns, last_cost_ns);
    uint64_t rest = (WORK_PARTS - 1) * cost;
    return system_now_ns() + (rest < REST_ON_CREDIT_NS ? rest : REST_ON_CREDIT_NS);
}

/* Returns when to come back. Ticks that pass during a rest add to the weight of the next samples. */
static uint64_t serve(throttle *work, uint64_t *cpu_ns)
{
    const tick now = tick_now();
    end_doze(&now);
    bool is_due = now.count > ticks_served && now.now_ns >= work->rest_until_ns;
    uint64_t earliest = is_due ? visit(&now, work, cpu_ns) : 0;
    if (is_due)
        doze_if_possible();
    return later(due_ns(later(ticks_served, dozes_until)), later(earliest, work->rest_until_ns));
}

static void sleep_until_fair_moment(uint64_t wake_ns)
{
    for (int detours = 0; wake_ns; detours++) {
        timer_sleep_until(wake_ns);
        uint64_t now_ns = system_now_ns(), expected_ns = later(wake_ns, resumed_ns) + timer_coarseness_ns;
        uint64_t detour = schedule_detour_ns(&plan, expected_ns, now_ns, is_crowded, detours);
        wake_ns = detour && sampling && !lease_sampler_dozes ? now_ns + detour : 0;
    }
}

static void run_sampler_thread(void)
{
    throttle work = {.credit_ns = WORK_CREDIT_NS, .parts = WORK_PARTS};
    uint64_t cpu_ns = 0;
    lock_take(LOCK_SAMPLER);
    for (;;) {
        if (sampling) {
            sleep_until_fair_moment(serve(&work, &cpu_ns));
        } else {
            timer_sleep_until(TIMER_NEVER);
            cpu_ns = system_own_cpu_ns();
        }
    }
}

/* ---- Starting and stopping ---- */

static void restart_schedule(void)
{
    resumed_ns = system_now_ns();
    plan.seed = hash_add(plan.seed, resumed_ns);
    plan_time_ns = ticks_served = dozes_until = 0;
}

/* The schedule's clock starts last, so that this preparation is not part of the region. */
static void resume(void)
{
    if (!plan.seed)
        restart_schedule();
    resumed_ns = system_now_ns();
    tick now = tick_now();
    now.count = ticks_served;
    timer_wake();
    for_each_thread(track_begin, &now);
    announce(SAMPLER_BEGIN, &now);
    resumed_ns = system_now_ns();
}

static void await_answers(uint64_t deadline_ns)
{
    for (uint32_t i = 0; i < threads.count; i++)
        while (track_awaits_answer(thread_list()[i]) && system_now_ns() < deadline_ns)
            system_sleep(ANSWER_POLL_NS);
}

static void suspend(void)
{
    const tick now = tick_now();
    plan_time_ns += now.now_ns - resumed_ns;
    end_doze(&now);
    count_ticks(&now);
    announce(SAMPLER_END, &now);
    for_each_thread(track_wind_down, &now);
    await_answers(now.now_ns + ANSWER_WAIT_NS);
    signals_deliver_pending();
    for_each_thread(track_end, &now);
}

/* It starts only when it has work, since a second thread makes malloc and stdio take their locks for good. */
static bool have_sampler_thread(void)
{
    has_sampler_thread = has_sampler_thread || timer_thread_start(run_sampler_thread);
    return has_sampler_thread;
}

bool sampler_ask_for_visits(void)
{
    wants_visits = true;
    return !sampling || have_sampler_thread();
}

bool sampler_start(lapse_mode new_mode)
{
    const bool needs_thread = threads.count || wants_visits || new_mode == LAPSE_MODE_WALL;
    if ((needs_thread && !have_sampler_thread()) || !signals_enable())
        return false;
    mode = new_mode;
    resume();
    sampling = true;
    return true;
}

void sampler_stop(void)
{
    suspend();
    sampling = false;
    signals_disable();
    timer_wake();
}

void sampler_reset_in_child(void)
{
    for (uint32_t i = 0; i < threads.count; i++) {
        sampled_thread *thread = thread_list()[i];
        track_reset_in_child(thread);
        if (thread != thread_self)
            thread_free(thread);
    }
    threads.count = thread_self != NULL;
    if (thread_self) {
        thread_list()[0] = thread_self;
        thread_self->position = 0;
    }
    announce(SAMPLER_FORKED, NULL);
    if (sampling)
        signals_disable();
    sampling = has_sampler_thread = false;
    restart_schedule();
}

lapse_settings sampler_settings(void)
{
    return (lapse_settings){plan.interval_ns, stores[LAPSE_STORE_TIME].budget_words, plan.jitter, selection};
}

void sampler_set(const lapse_settings *settings)
{
    if (sampling)
        suspend();
    plan.interval_ns = settings->interval_ns;
    plan.jitter = settings->jitter;
    selection = settings->threads;
    restart_schedule();
    for (size_t i = 0; i < sizeof stores / sizeof *stores; i++) {
        stores[i].budget_words = settings->budget_words;
        budget_enforce(&stores[i]);
    }
    if (sampling)
        resume();
}

void sampler_flush(void)
{
    if (!sampling)
        return;
    const tick now = tick_now();
    for_each_thread(track_flush, &now);
    announce(SAMPLER_FLUSH, &now);
}

void sampler_forget(void)
{
    const tick now = tick_now();
    for_each_thread(track_clear, &now);
    ended_threads.meters = (meter_pool){0};
    ended_threads.brief_in_a_row = 0;
    ended_threads.latest.stack.length = 0;
    announce(SAMPLER_CLEAR, &now);
    ticks_served = now.count;
}

/* ---- Threads and code that come and go ---- */

lapse_status sampler_add_thread(sampled_thread *thread)
{
    lock_take(LOCK_SAMPLER);
    const bool can_be_visited = !sampling || have_sampler_thread();
    thread->position = can_be_visited ? table_append(&threads, &thread) : TABLE_NONE;
    bool added = thread->position != TABLE_NONE;
    if (added && sampling) {
        const tick now = tick_now();
        track_begin(thread, &now);
        track_welcome(thread, &ended_threads, &now);
        if (dozes_until > ticks_served)
            timer_wake();
    }
    lock_drop(LOCK_SAMPLER);
    return added ? LAPSE_OK : can_be_visited ? LAPSE_ERROR_MEMORY : LAPSE_ERROR_SYSTEM;
}

/* The wait for the lock is none of the program's doing, so the thread's time ends before it. */
void sampler_remove_thread(sampled_thread *thread)
{
    thread->left_ns = system_now_ns();
    lock_take(LOCK_SAMPLER);
    if (thread->position < threads.count && thread_list()[thread->position] == thread) {
        if (sampling) {
            const tick now = tick_at(later(thread->left_ns, resumed_ns));
            signals_deliver_pending();
            track_wind_down(thread, &now);
            track_settle(thread, &ended_threads, &now);
            track_end(thread, &now);
        }
        sampled_thread *last = thread_list()[--threads.count];
        last->position = thread->position;
        thread_list()[last->position] = last;
    }
    lock_drop(LOCK_SAMPLER);
}

lapse_status lapse_code_unregister(lapse_code code)
{
    lock_take(LOCK_SAMPLER);
    if (sampling) {
        const tick now = tick_now();
        for_each_thread(track_collect, &now);
    }
    ended_threads.latest.stack.length = 0;
    const bool was_registered = code_withdraw(code);
    lock_drop(LOCK_SAMPLER);
    return was_registered ? LAPSE_OK : LAPSE_ERROR_STATE;
}
