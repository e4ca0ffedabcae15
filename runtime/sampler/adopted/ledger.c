#include "runtime/sampler/adopted/ledger.h"
#include "runtime/sampler/adopted/join.h"
#include "runtime/sampler/threads/mailbox.h"
#include "runtime/sampler/timing/dues.h"
#include "runtime/store/names.h"
#include "runtime/support/hash.h"

#include <stdlib.h>
#include <string.h>

enum { SYSTEM_NAME_BYTES = 16 };
/* How far the time that looks stand for may be ahead of the time that was really spent away, and behind it.
 */
enum { LEAD_INTERVALS = 2, LAG_INTERVALS = 8 };

typedef struct ledger {
    size_t read_until;
    uint64_t stacks;
    bool follows_name;

    /* On a CPU. */
    dues dues;
    kept_stack latest, latest_in_kernel;
    /* The samples that await the host's frames. That of `latest` is nearly always the only one. */
    int64_t latest_units;
    uint64_t latest_ns;
    store unjoined;
    bool has_unjoined;
    bool latest_is_unjoined, blocked_is_unjoined;

    /* Off it, in wall-clock mode. Neither `away_ns` nor `runnable_ns`, the wait for a CPU, is paid yet. */
    uint64_t looked_ns, looked_cpu_ns;
    int64_t away_ns, runnable_ns;
    /* The wait in which the thread was last seen, and what its looks stand for. None has zero looks. */
    kept_stack blocked;
    lapse_state blocked_state;
    uint64_t looks;
    int64_t seen_ns;

    uint64_t held_back_ns; /* the system's count of the wait for a CPU, when it was last read */
} ledger;

ledger *ledger_new(bool follows_name)
{
    ledger *self = malloc(sizeof *self);
    if (self)
        *self = (ledger){.follows_name = follows_name, .unjoined = STORE_EMPTY};
    return self;
}

void ledger_free(ledger *self)
{
    if (!self)
        return;
    kept_stack_free(&self->latest);
    kept_stack_free(&self->latest_in_kernel);
    kept_stack_free(&self->blocked);
    store_clear(&self->unjoined);
    free(self);
}

static void charge(const adopted_thread *thread, store *into, const lapse_stack *stack, lapse_state state,
                   int64_t units, uint64_t time_ns, const tick *now)
{
    const store_tally sample = {.thread = thread->id,
                                .mode = now->mode,
                                .state = state,
                                .weight = (uint64_t)units * now->interval_ns,
                                .units = (uint64_t)units};
    if (units <= 0)
        return;
    store_add(into, &sample, time_ns, NULL, stack);
    thread->ledger->has_unjoined |= into != now->store;
    if (state == LAPSE_STATE_RUNNING)
        into->stats.hosted_ns += sample.weight;
}

void ledger_follow_name(const adopted_thread *thread)
{
    char name[SYSTEM_NAME_BYTES];
    if (thread->ledger->follows_name && pthread_getname_np(thread->pulse.thread, name, sizeof name) == 0)
        names_set(NAMES_OF_THREADS, thread->id, name);
}

/* ---- Time on a CPU ---- */

static void charge_latest(const adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    charge(thread, self->latest_is_unjoined ? &self->unjoined : now->store, &self->latest.stack,
           LAPSE_STATE_RUNNING, self->latest_units, self->latest_ns, now);
    self->latest_units = 0;
}

static void read_stack(const adopted_thread *thread, queued_record *record, const tick *now)
{
    static lapse_entry entries[STACK_ENTRY_LIMIT];
    ledger *self = thread->ledger;
    stack_walk *walk = &record->box.walk;
    if (!record->box.finished) {
        size_t count = walk->recorded < walk->capacity ? walk->recorded : walk->capacity;
        walk->entries = memcpy(entries, walk->entries, count * sizeof *entries);
    }
    mailbox_take(&record->box);
    charge_latest(thread, now);
    kept_stack_set(&self->latest, walk, false);
    self->latest_is_unjoined = thread->request;
    if (record->kind == QUEUED_TICK_STACK && thread->clock == LAPSE_CLOCK_PERF && !thread->request)
        kept_stack_set(&self->latest_in_kernel, walk, false);
    const uint64_t pulsed_ns =
        record->kind == QUEUED_USER_STACK ? record->count * thread->pulse.period_ns : 0;
    int64_t units = dues_weigh(&self->dues, record->cpu_ns, pulsed_ns, now->interval_ns);
    self->stacks++;
    now->store->stats.stacks_walked += units > 0;
    now->store->stats.clocks |= thread->clock;
    self->latest_units = units;
    self->latest_ns = record->box.filled_ns;
    if (!thread->request)
        charge_latest(thread, now);
}

static void join_earlier_samples(const adopted_thread *thread, const lapse_host_frame *frames, size_t count,
                                 const tick *now)
{
    static kept_stack joined;
    ledger *self = thread->ledger;
    lapse_snapshot *waiting = snapshot_of(&self->unjoined, now->interval_ns);
    if (!waiting)
        return;
    for (size_t i = 0; i < waiting->sample_count; i++) {
        const lapse_sample *sample = &waiting->samples[i];
        join_stacks(&joined, &waiting->stacks[sample->stack], frames, count);
        charge(thread, now->store, &joined.stack, sample->state, (int64_t)(sample->weight / now->interval_ns),
               sample->time_ns, now);
    }
    store_clear(&self->unjoined);
    self->has_unjoined = false;
    lapse_snapshot_free(waiting);
}

static void join_frames(const adopted_thread *thread, const lapse_host_frame *frames, size_t count,
                        const tick *now)
{
    ledger *self = thread->ledger;
    if (self->has_unjoined)
        join_earlier_samples(thread, frames, count, now);
    if (self->latest_is_unjoined)
        join_stacks(&self->latest, &self->latest.stack, frames, count);
    if (self->blocked_is_unjoined)
        join_stacks(&self->blocked, &self->blocked.stack, frames, count);
    self->latest_is_unjoined = self->blocked_is_unjoined = false;
    charge_latest(thread, now);
}

static void read_frames(const adopted_thread *thread, const queued_record *record, const tick *now)
{
    ledger *self = thread->ledger;
    if (record->cpu_ns)
        self->latest_units += dues_weigh(&self->dues, record->cpu_ns, 0, now->interval_ns);
    join_frames(thread, (const lapse_host_frame *)(record + 1), record->count, now);
}

/* Passes over the records if `now` is null. */
static void read_queue(adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    size_t end = thread->queue_end & ~(size_t)QUEUE_BUSY;
    while (now && self->read_until < end) {
        queued_record *record = (queued_record *)(thread->queue + self->read_until);
        if (record->kind == QUEUED_HOST_FRAMES)
            read_frames(thread, record, now);
        else
            read_stack(thread, record, now);
        self->read_until += record->size;
    }
    self->read_until = end;
    if (end && atomic_compare_exchange_strong(&thread->queue_end, &end, 0))
        self->read_until = 0;
}

/* ---- Time off a CPU ---- */

static int64_t take_units(int64_t *balance_ns, int64_t amount_ns, const tick *now)
{
    const int64_t units = amount_ns > 0 ? amount_ns / (int64_t)now->interval_ns : 0;
    *balance_ns -= units * (int64_t)now->interval_ns;
    return units;
}

static void pay_runnable(const adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    charge(thread, self->latest_is_unjoined ? &self->unjoined : now->store, &self->latest.stack,
           LAPSE_STATE_RUNNABLE, take_units(&self->runnable_ns, self->runnable_ns, now), self->looked_ns,
           now);
}

static void pay_blocked(const adopted_thread *thread, int64_t amount_ns, const tick *now)
{
    ledger *self = thread->ledger;
    const int64_t units = take_units(&self->away_ns, amount_ns, now);
    charge(thread, self->blocked_is_unjoined ? &self->unjoined : now->store, &self->blocked.stack,
           self->blocked_state, units, self->looked_ns, now);
    self->seen_ns = 0;
}

/* A wait that lasts for several looks gets what they stand for. Most short ones fall between looks or end
 * during one, so those that are seen stand for all the rest. */
static void pay_wait(const adopted_thread *thread, const tick *now)
{
    const ledger *self = thread->ledger;
    const int64_t interval = (int64_t)now->interval_ns, seen_ns = self->seen_ns + interval / 2;
    const int64_t most = self->away_ns + LEAD_INTERVALS * interval,
                  least = self->away_ns - LAG_INTERVALS * interval;
    const int64_t bounded_ns = seen_ns < most ? seen_ns : most;
    if (self->looks)
        pay_blocked(thread, self->looks == 1 ? self->away_ns : bounded_ns > least ? bounded_ns : least, now);
}

/* Returns how much longer the thread has waited for a CPU. The system counts a wait when it ends. */
static uint64_t count_time_held_back(const adopted_thread *thread)
{
    const uint64_t before_ns = thread->ledger->held_back_ns, total_ns = pulse_held_back_ns(&thread->pulse);
    if (total_ns <= before_ns)
        return 0;
    thread->ledger->held_back_ns = total_ns;
    return total_ns - before_ns;
}

/* Returns whether the thread has run since the last look. */
static bool count_time_away(const adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    const bool has_run = target_cpu_ns(thread->pulse.target) != self->looked_cpu_ns;
    const int64_t held_back_ns = has_run ? (int64_t)count_time_held_back(thread) : 0;
    const uint64_t cpu_ns = has_run ? target_cpu_ns(thread->pulse.target) : self->looked_cpu_ns;
    self->away_ns += (int64_t)(now->now_ns - self->looked_ns - (cpu_ns - self->looked_cpu_ns)) - held_back_ns;
    self->runnable_ns += held_back_ns;
    self->looked_ns = now->now_ns;
    self->looked_cpu_ns = cpu_ns;
    return has_run;
}

/* For time away in which no wait was seen, as when a hypervisor takes the CPU. */
static void count_as_runnable(ledger *self, int64_t amount_ns)
{
    if (amount_ns <= 0)
        return;
    self->away_ns -= amount_ns;
    self->runnable_ns += amount_ns;
}

static bool has_run_again(const adopted_thread *thread)
{
    return target_cpu_ns(thread->pulse.target) != thread->ledger->looked_cpu_ns;
}

static lapse_state look_at(adopted_thread *thread, const tick *now)
{
    if (has_run_again(thread))
        return LAPSE_STATE_RUNNING;
    target_status status = target_observe(thread->pulse.target);
    if (status == TARGET_DISPLACED || status == TARGET_READY)
        return status == TARGET_READY ? LAPSE_STATE_RUNNABLE : LAPSE_STATE_RUNNING;
    stack_walk walk = {.stack = thread->stack, .interrupted = true, .end = LAPSE_END_NO_RULE};
    const bool has_registers = target_blocked_registers(thread->pulse.target, &walk.registers);
    if (!has_registers && status != TARGET_UNKNOWN)
        return LAPSE_STATE_RUNNING; /* it has just woken */
    const bool is_requested = thread->requests_in_waits;
    if (is_requested) {
        read_queue(thread, now); /* frames from before the wait are not its own */
        adopted_request(thread, &walk.registers, true);
    }
    if (has_registers)
        walk_to_end(&walk);
    if (has_run_again(thread))
        return LAPSE_STATE_RUNNING;
    thread->ledger->blocked_is_unjoined = is_requested;
    if (walk.length)
        kept_stack_set(&thread->ledger->blocked, &walk, false);
    else
        thread->ledger->blocked.stack = (lapse_stack){.end = LAPSE_END_NO_RULE};
    now->store->stats.stacks_walked++;
    return status == TARGET_IN_DISK_WAIT ? LAPSE_STATE_IO : LAPSE_STATE_FOREIGN;
}

static void follow_waits(adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    const int64_t elapsed_ns = (int64_t)(now->now_ns - self->looked_ns);
    if (!count_time_away(thread, now) && self->looks) {
        self->looks++;
        self->seen_ns += elapsed_ns;
        return;
    }
    pay_wait(thread, now);
    const lapse_state state = look_at(thread, now);
    self->looks = state != LAPSE_STATE_RUNNING && state != LAPSE_STATE_RUNNABLE;
    self->blocked_state = self->looks ? state : self->blocked_state;
    self->seen_ns = elapsed_ns;
    if (state == LAPSE_STATE_RUNNING)
        count_as_runnable(self, self->away_ns - LAG_INTERVALS * (int64_t)now->interval_ns);
    if (self->latest.stack.length)
        pay_runnable(thread, now);
}

static void end_waits(const adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    count_time_away(thread, now);
    if (self->blocked_state != LAPSE_STATE_RUNNING)
        pay_blocked(thread, self->away_ns, now);
    count_as_runnable(self, self->away_ns);
    pay_runnable(thread, now);
}

/* ---- Events ---- */

/* Starting at a random point of an interval gives threads that are shorter than one their fair share. */
void ledger_begin(adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    read_queue(thread, NULL);
    store_clear(&self->unjoined);
    self->latest.stack = self->latest_in_kernel.stack = (lapse_stack){.end = LAPSE_END_NO_RULE};
    self->has_unjoined = self->latest_is_unjoined = self->blocked_is_unjoined = false;
    self->latest_units = 0;
    self->held_back_ns = pulse_held_back_ns(&thread->pulse);
    self->looked_ns = now->now_ns;
    self->looked_cpu_ns = target_cpu_ns(thread->pulse.target);
    self->away_ns = (int64_t)(hash_add(thread->id, now->now_ns) % now->interval_ns);
    self->dues.charged_ns = (int64_t)self->looked_cpu_ns - self->away_ns;
    self->blocked_state = LAPSE_STATE_RUNNING;
    self->looks = 0;
    self->runnable_ns = 0;
}

void ledger_read(adopted_thread *thread, const tick *now)
{
    const uint64_t before = thread->ledger->stacks;
    read_queue(thread, now);
    /* Threads name themselves early, so the name is read again only when the samples have doubled. */
    if ((before ^ thread->ledger->stacks) > before)
        ledger_follow_name(thread);
}

void ledger_visit(adopted_thread *thread, const tick *now)
{
    ledger_read(thread, now);
    if (now->mode == LAPSE_MODE_WALL)
        follow_waits(thread, now);
}

void ledger_flush(adopted_thread *thread, const tick *now)
{
    read_queue(thread, now);
    if (now->mode == LAPSE_MODE_CPU)
        now->store->stats.hosted_ns += count_time_held_back(thread); /* a busy machine is no wait */
    else if (thread->ledger->looks > 1)
        pay_wait(thread, now);
}

void ledger_end(adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    ledger_flush(thread, now);
    join_frames(thread, NULL, 0, now);
    if (thread == adopted_self)
        ledger_follow_name(thread);
    if (now->mode == LAPSE_MODE_WALL)
        end_waits(thread, now);
    int64_t units = dues_weigh(&self->dues, target_cpu_ns(thread->pulse.target), 0, now->interval_ns);
    /* More than the rest of one period is time that perf did not see. */
    const kept_stack *last =
        units > 1 && self->latest_in_kernel.stack.length ? &self->latest_in_kernel : &self->latest;
    charge(thread, now->store, &last->stack, LAPSE_STATE_RUNNING, units, now->now_ns, now);
}
