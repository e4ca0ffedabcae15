#include "runtime/sampler/ledger.h"
#include "runtime/sampler/dues.h"
#include "runtime/sampler/hash.h"
#include "runtime/sampler/join.h"
#include "runtime/sampler/mailbox.h"
#include "runtime/sampler/names.h"

#include <stdlib.h>
#include <string.h>

enum { SYSTEM_NAME_BYTES = 16 };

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

    /* Off it, in wall-clock mode. `away_state` is LAPSE_STATE_RUNNING unless the thread was last seen off. */
    uint64_t looked_ns, looked_cpu_ns;
    int64_t away_ns;
    lapse_state away_state;
    kept_stack blocked;

    uint64_t held_back_ns; /* in CPU mode, as far as it has been counted */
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

static void pay_time_away(const adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    bool blocked = self->away_state != LAPSE_STATE_RUNNING && self->away_state != LAPSE_STATE_RUNNABLE;
    int64_t units = self->away_ns > 0 ? self->away_ns / (int64_t)now->interval_ns : 0;
    self->away_ns -= units * (int64_t)now->interval_ns;
    bool is_unjoined = blocked ? self->blocked_is_unjoined : self->latest_is_unjoined;
    charge(thread, is_unjoined ? &self->unjoined : now->store,
           blocked ? &self->blocked.stack : &self->latest.stack,
           blocked ? self->away_state : LAPSE_STATE_RUNNABLE, units, self->looked_ns, now);
}

/* Returns whether the thread has run since the last look. */
static bool count_time_away(const adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    uint64_t cpu_ns = target_cpu_ns(thread->pulse.target), used_ns = cpu_ns - self->looked_cpu_ns;
    self->away_ns += (int64_t)(now->now_ns - self->looked_ns) - (int64_t)used_ns;
    self->looked_ns = now->now_ns;
    self->looked_cpu_ns = cpu_ns;
    return used_ns != 0;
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

/* The time away since the last look goes to the wait that has just ended, or else to the next one seen. */
static void follow_waits(adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    bool was_away = self->away_state != LAPSE_STATE_RUNNING;
    if (!count_time_away(thread, now) && was_away)
        return;
    if (was_away)
        pay_time_away(thread, now);
    self->away_state = look_at(thread, now);
}

/* Tells a thread that a busy machine holds back from one that waits. */
static void count_time_held_back(const adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    const uint64_t total_ns = now->mode == LAPSE_MODE_CPU ? pulse_held_back_ns(&thread->pulse) : 0;
    if (total_ns > self->held_back_ns) {
        now->store->stats.hosted_ns += total_ns - self->held_back_ns;
        self->held_back_ns = total_ns;
    }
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
    self->away_state = LAPSE_STATE_RUNNING;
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
    count_time_held_back(thread, now);
    if (thread->ledger->away_state != LAPSE_STATE_RUNNING)
        pay_time_away(thread, now);
}

void ledger_end(adopted_thread *thread, const tick *now)
{
    ledger *self = thread->ledger;
    read_queue(thread, now);
    join_frames(thread, NULL, 0, now);
    if (thread == adopted_self)
        ledger_follow_name(thread);
    count_time_held_back(thread, now);
    count_time_away(thread, now);
    if (now->mode == LAPSE_MODE_WALL)
        pay_time_away(thread, now);
    int64_t units = dues_weigh(&self->dues, self->looked_cpu_ns, 0, now->interval_ns);
    /* More than the rest of one period is time that perf did not see. */
    const kept_stack *last =
        units > 1 && self->latest_in_kernel.stack.length ? &self->latest_in_kernel : &self->latest;
    charge(thread, now->store, &last->stack, LAPSE_STATE_RUNNING, units, now->now_ns, now);
}
