/* The sampler thread, and the regions in which it runs. LOCK_SAMPLER guards everything here. */
#include "runtime/sampler/sampler.h"
#include "runtime/sampler/code.h"
#include "runtime/sampler/hash.h"
#include "runtime/sampler/lock.h"
#include "runtime/sampler/names.h"
#include "runtime/sampler/schedule.h"
#include "runtime/sampler/signals.h"
#include "runtime/sampler/track.h"

enum { DEFAULT_INTERVAL_NS = 1000000, STORE_COUNT = LAPSE_STORE_ALLOCATIONS + 1 };
/* The sampler thread uses at most a quarter of a core. Its credit pays for a first look at many threads.
 * Even on credit it rests after each tick, for its usual share of that tick's cost up to a limit. */
enum { WORK_PARTS = 4, WORK_CREDIT_NS = 100000000, REST_ON_CREDIT_NS = 120000 };
/* What a thread that shares its core loses at each tick, beyond the sampler thread's own time. */
enum { SWITCH_NS = 10000 };
/* Long enough for a thread that is waiting for a CPU to get one. */
enum { ANSWER_WAIT_NS = 50000000, ANSWER_POLL_NS = 10000 };

/* Adopted threads queue their stacks, so in CPU mode they need a visit only this often. */
enum { QUEUED_INTERVALS = 16 };

/* The outermost open region that records into one store. */
typedef struct {
    uint64_t depth; /* of nesting, from 1; zero if there is none */
    uint64_t counted_until_ns;
} region;

static store stores[STORE_COUNT] = {STORE_EMPTY, STORE_EMPTY};
static store stashed;
static bool has_stashed;
static region regions[STORE_COUNT];
static uint64_t depth;
static lapse_mode mode;
static const char *selection;
static table threads = TABLE_OF(sampled_thread *, 0);

static schedule plan = {.interval_ns = DEFAULT_INTERVAL_NS, .jitter = true};
static uint64_t plan_time_ns; /* the schedule's time, as of `resumed_ns` */
static uint64_t resumed_ns;
static uint64_t ticks_served, last_cost_ns;
static meter_pool ended_threads;
static bool has_sampler_thread;
static void (*listener)(sampler_event, const tick *);

store *sampler_store(lapse_store which)
{
    return &stores[which];
}

static void lock_stores(void)
{
    lock_take(LOCK_SAMPLER);
    lock_take(LOCK_ALLOCATIONS);
}

static void unlock_stores(void)
{
    lock_drop(LOCK_ALLOCATIONS);
    lock_drop(LOCK_SAMPLER);
}

static bool is_sampling(void)
{
    return regions[LAPSE_STORE_TIME].depth != 0;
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

static tick tick_now(void)
{
    uint64_t now_ns = system_now_ns();
    return (tick){.count =
                      schedule_ticks_until(&plan, plan_time_ns + (is_sampling() ? now_ns - resumed_ns : 0)),
                  .now_ns = now_ns,
                  .interval_ns = plan.interval_ns,
                  .last_cost_ns = last_cost_ns,
                  .mode = mode,
                  .selection = selection,
                  .names_version = names_version(),
                  .collector = thread_collector(),
                  .store = &stores[LAPSE_STORE_TIME]};
}

bool sampler_tick(tick *now)
{
    *now = tick_now();
    return is_sampling();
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

/* Returns when to come back. Ticks that pass during a rest add to the weight of the next samples. */
static uint64_t serve(throttle *work, uint64_t *cpu_ns)
{
    const tick now = tick_now();
    uint64_t earliest = 0;
    if (now.count > ticks_served && now.now_ns >= work->rest_until_ns) {
        for_each_thread(track_visit, &now);
        announce(SAMPLER_VISIT, &now);
        count_ticks(&now);
        now.store->stats.ticks++;
        uint64_t cost = system_own_cpu_ns() - *cpu_ns;
        *cpu_ns += cost;
        now.store->stats.sampler_cpu_ns += cost;
        last_cost_ns = cost + SWITCH_NS;
        throttle_charge(work, now.now_ns, last_cost_ns);
        uint64_t rest = (WORK_PARTS - 1) * cost;
        earliest = system_now_ns() + (rest < REST_ON_CREDIT_NS ? rest : REST_ON_CREDIT_NS);
    }
    uint64_t passed_over = !threads.count && mode == LAPSE_MODE_CPU ? QUEUED_INTERVALS : 0;
    uint64_t next_tick = resumed_ns + schedule_time_of(&plan, ticks_served + passed_over) - plan_time_ns;
    return later(next_tick, later(earliest, work->rest_until_ns));
}

static void sleep_until_fair_moment(uint64_t due_ns)
{
    timer_sleep_until(due_ns);
    uint64_t now_ns = system_now_ns();
    uint64_t detour = schedule_detour_ns(&plan, later(due_ns, resumed_ns) + timer_coarseness_ns, now_ns);
    if (detour && is_sampling())
        timer_sleep_until(now_ns + detour);
}

static void run_sampler_thread(void)
{
    throttle work = {.credit_ns = WORK_CREDIT_NS, .parts = WORK_PARTS};
    uint64_t cpu_ns = 0;
    lock_take(LOCK_SAMPLER);
    for (;;) {
        if (is_sampling()) {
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
    plan_time_ns = ticks_served = 0;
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
    count_ticks(&now);
    announce(SAMPLER_END, &now);
    for_each_thread(track_wind_down, &now);
    await_answers(now.now_ns + ANSWER_WAIT_NS);
    signals_deliver_pending();
    for_each_thread(track_end, &now);
}

static void count_elapsed(lapse_store which)
{
    uint64_t now_ns = system_now_ns();
    if (regions[which].depth)
        stores[which].stats.elapsed_ns += now_ns - regions[which].counted_until_ns;
    regions[which].counted_until_ns = now_ns;
}

static void reset_in_child(void)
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
    if (is_sampling())
        signals_disable();
    regions[LAPSE_STORE_TIME].depth = 0;
    has_sampler_thread = false;
    restart_schedule();
}

__attribute__((constructor)) static void watch_forks(void)
{
    lock_on_fork(reset_in_child);
}

static lapse_status open_region(lapse_store which, lapse_mode new_mode)
{
    if (which == LAPSE_STORE_TIME) {
        has_sampler_thread = has_sampler_thread || timer_thread_start(run_sampler_thread);
        if (!has_sampler_thread || !signals_enable())
            return LAPSE_ERROR_SYSTEM;
        mode = new_mode;
        resume();
    }
    count_elapsed(which);
    regions[which].depth = depth + 1;
    stores[which].stats.regions++;
    return LAPSE_OK;
}

static void close_region(lapse_store which)
{
    count_elapsed(which);
    if (which == LAPSE_STORE_TIME) {
        suspend();
        signals_disable();
        timer_wake();
    }
    regions[which].depth = 0;
}

lapse_status lapse_start(lapse_mode new_mode)
{
    if ((unsigned)new_mode > LAPSE_MODE_ALLOCATIONS)
        return LAPSE_ERROR_ARGUMENT;
    lapse_store which = new_mode == LAPSE_MODE_ALLOCATIONS ? LAPSE_STORE_ALLOCATIONS : LAPSE_STORE_TIME;
    code_prepare();
    lock_take(LOCK_SAMPLER);
    lapse_status status = regions[which].depth ? LAPSE_OK : open_region(which, new_mode);
    depth += status == LAPSE_OK;
    lock_drop(LOCK_SAMPLER);
    return status;
}

lapse_status lapse_stop(void)
{
    lock_take(LOCK_SAMPLER);
    bool inside = depth != 0;
    for (lapse_store which = 0; inside && which <= LAPSE_STORE_ALLOCATIONS; which++)
        if (regions[which].depth == depth)
            close_region(which);
    depth -= inside;
    lock_drop(LOCK_SAMPLER);
    return inside ? LAPSE_OK : LAPSE_ERROR_STATE;
}

bool lapse_is_running(void)
{
    lock_take(LOCK_SAMPLER);
    bool running = is_sampling() || regions[LAPSE_STORE_ALLOCATIONS].depth;
    lock_drop(LOCK_SAMPLER);
    return running;
}

/* ---- Settings ---- */

void lapse_settings_get(lapse_settings *settings)
{
    lock_take(LOCK_SAMPLER);
    *settings =
        (lapse_settings){plan.interval_ns, stores[LAPSE_STORE_TIME].budget_words, plan.jitter, selection};
    lock_drop(LOCK_SAMPLER);
}

lapse_status lapse_settings_set(const lapse_settings *settings)
{
    if (!settings || settings->interval_ns < LAPSE_SHORTEST_INTERVAL_NS ||
        settings->interval_ns > LAPSE_LONGEST_INTERVAL_NS || !lapse_selection_is_valid(settings->threads))
        return LAPSE_ERROR_ARGUMENT;
    const char *new_selection = settings->threads ? names_intern(settings->threads) : NULL;
    if (settings->threads && !new_selection)
        return LAPSE_ERROR_MEMORY;
    lock_stores();
    if (is_sampling())
        suspend();
    plan.interval_ns = settings->interval_ns;
    plan.jitter = settings->jitter;
    selection = new_selection;
    restart_schedule();
    for (int i = 0; i < STORE_COUNT; i++) {
        stores[i].budget_words = settings->budget_words;
        budget_enforce(&stores[i]);
    }
    if (is_sampling())
        resume();
    unlock_stores();
    return LAPSE_OK;
}

/* ---- Threads and code that come and go ---- */

lapse_status sampler_add_thread(sampled_thread *thread)
{
    lock_take(LOCK_SAMPLER);
    thread->position = table_append(&threads, &thread);
    bool added = thread->position != TABLE_NONE;
    if (added && is_sampling()) {
        const tick now = tick_now();
        track_begin(thread, &now);
        if (threads.count == 1)
            timer_wake();
    }
    lock_drop(LOCK_SAMPLER);
    return added ? LAPSE_OK : LAPSE_ERROR_MEMORY;
}

void sampler_remove_thread(sampled_thread *thread)
{
    lock_take(LOCK_SAMPLER);
    if (thread->position < threads.count && thread_list()[thread->position] == thread) {
        if (is_sampling()) {
            const tick now = tick_now();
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

void sampler_end_name(names_kind kind, uint64_t id)
{
    const store *const all[] = {&stores[LAPSE_STORE_TIME], &stores[LAPSE_STORE_ALLOCATIONS], &stashed};
    if (!names_end(kind, id))
        return;
    lock_take(LOCK_SAMPLER);
    names_sweep(all, STORE_COUNT + has_stashed);
    lock_drop(LOCK_SAMPLER);
}

void lapse_task_end(uint64_t task)
{
    sampler_end_name(NAMES_OF_TASKS, task);
}

void lapse_code_unregister(lapse_code code)
{
    lock_take(LOCK_SAMPLER);
    if (is_sampling()) {
        const tick now = tick_now();
        for_each_thread(track_collect, &now);
    }
    code_withdraw(code);
    lock_drop(LOCK_SAMPLER);
}

/* ---- Reading and clearing ---- */

static lapse_store checked(lapse_store which)
{
    return which == LAPSE_STORE_ALLOCATIONS ? which : LAPSE_STORE_TIME;
}

static const store *up_to_date(lapse_store which)
{
    count_elapsed(which);
    if (which == LAPSE_STORE_TIME && is_sampling()) {
        const tick now = tick_now();
        for_each_thread(track_flush, &now);
        announce(SAMPLER_FLUSH, &now);
    }
    return &stores[which];
}

void lapse_stats_get(lapse_store which, lapse_stats *stats)
{
    lock_stores();
    store_stats(up_to_date(checked(which)), stats);
    unlock_stores();
}

static void empty_store(lapse_store which)
{
    store_clear(&stores[which]);
    stores[which].stats.regions = regions[which].depth != 0;
}

static lapse_status take_snapshot(lapse_store which, bool drain, lapse_snapshot **snapshot)
{
    if (!snapshot || checked(which) != which)
        return LAPSE_ERROR_ARGUMENT;
    lock_stores();
    *snapshot = snapshot_of(up_to_date(which), plan.interval_ns);
    if (drain && *snapshot)
        empty_store(which);
    unlock_stores();
    return *snapshot ? LAPSE_OK : LAPSE_ERROR_MEMORY;
}

lapse_status lapse_snapshot_take(lapse_store which, lapse_snapshot **snapshot)
{
    return take_snapshot(which, false, snapshot);
}

lapse_status lapse_snapshot_drain(lapse_store which, lapse_snapshot **snapshot)
{
    return take_snapshot(which, true, snapshot);
}

static void clear(lapse_store which)
{
    count_elapsed(which);
    empty_store(which);
    if (which == LAPSE_STORE_TIME) {
        const tick now = tick_now();
        for_each_thread(track_clear, &now);
        ended_threads = (meter_pool){0};
        announce(SAMPLER_CLEAR, &now);
        ticks_served = now.count;
    }
}

void lapse_clear(lapse_store which)
{
    lock_stores();
    clear(checked(which));
    unlock_stores();
}

static void replace_time_store(const store *replacement)
{
    size_t budget_words = stores[LAPSE_STORE_TIME].budget_words;
    stores[LAPSE_STORE_TIME] = *replacement;
    stores[LAPSE_STORE_TIME].budget_words = budget_words;
}

lapse_status lapse_stash(void)
{
    lock_take(LOCK_SAMPLER);
    bool possible = !has_stashed && !is_sampling();
    if (possible) {
        stashed = stores[LAPSE_STORE_TIME];
        has_stashed = true;
        replace_time_store(&(store)STORE_EMPTY);
        clear(LAPSE_STORE_TIME);
    }
    lock_drop(LOCK_SAMPLER);
    return possible ? LAPSE_OK : LAPSE_ERROR_STATE;
}

void lapse_unstash(void)
{
    lock_take(LOCK_SAMPLER);
    if (has_stashed) {
        clear(LAPSE_STORE_TIME);
        replace_time_store(&stashed);
        has_stashed = false;
    }
    lock_drop(LOCK_SAMPLER);
}
