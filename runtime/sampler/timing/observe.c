#include "runtime/sampler/timing/observe.h"

/* A blocked thread's clock is read less and less often, so that thousands of them cost little.
 * A foreign call is likelier than a wait to go on to real work, and is looked at more often. */
enum { WAIT_IDLE_PART = 2, FOREIGN_IDLE_PART = 16, LONGEST_IDLE_NS = 512000000 };

/* Interrupts and context switches take this part of the time from a thread that never pauses. */
enum { UNNOTICED_PART = 50 };

void observe_from_now(observer *self, const sampled_thread *thread, const tick *now)
{
    self->meter.clock_ns = target_cpu_ns(thread->target);
    self->word = 0;
    self->status = TARGET_UNKNOWN;
    self->looked_ns = now->now_ns;
}

observation observation_of_word(uint64_t word, uint64_t ticks)
{
    if (word_is_wait(word))
        return (observation){.other = ticks, .other_state = word_state(word)};
    return (observation){.running = ticks};
}

/* For a thread whose clock has advanced. The cheapest evidence is tried first. */
static bool is_running(observer *self, const sampled_thread *thread, uint64_t advance, uint64_t elapsed,
                       const tick *now)
{
    if (word_is_hosted(self->word) && advance + now->last_cost_ns + elapsed / UNNOTICED_PART >= elapsed)
        return true;
    if (target_cpu_ns(thread->target) != self->meter.clock_ns)
        return true;
    self->status = target_observe(thread->target);
    return self->status == TARGET_UNKNOWN ? advance >= elapsed / 2 : self->status == TARGET_DISPLACED;
}

static void plan_next_look(observer *self, bool idle, uint64_t now_ns)
{
    if (!idle)
        self->idle_since_ns = now_ns;
    uint64_t span =
        now_ns - self->idle_since_ns < LONGEST_IDLE_NS ? now_ns - self->idle_since_ns : LONGEST_IDLE_NS;
    self->next_look_ns = now_ns + span / (word_is_wait(self->word) ? WAIT_IDLE_PART : FOREIGN_IDLE_PART);
}

/* Returns whether the thread is running. */
static bool look(observer *self, const sampled_thread *thread, uint64_t word, const tick *now, bool *moved)
{
    bool same_call = word == self->word && !word_is_hosted(word);
    if (same_call && now->now_ns < self->next_look_ns)
        return false;
    uint64_t advance = meter_read(&self->meter, target_cpu_ns(thread->target));
    uint64_t elapsed = now->now_ns - self->looked_ns;
    self->word = word;
    self->looked_ns = now->now_ns;
    plan_next_look(self, same_call && !advance, now->now_ns);
    *moved = advance != 0;
    if (!advance)
        return false;
    self->status = TARGET_UNKNOWN;
    return is_running(self, thread, advance, elapsed, now);
}

static lapse_state state_off_cpu(observer *self, const sampled_thread *thread, uint64_t word)
{
    if (self->status == TARGET_UNKNOWN)
        self->status = target_observe(thread->target);
    if (self->status == TARGET_READY || self->status == TARGET_DISPLACED)
        return LAPSE_STATE_RUNNABLE;
    if (!word_is_hosted(word))
        return LAPSE_STATE_FOREIGN;
    /* Hosted code blocks only in page faults and in the locks of malloc, the collector and the like. */
    if (self->status == TARGET_UNKNOWN)
        return LAPSE_STATE_RUNNABLE;
    return self->status == TARGET_IN_DISK_WAIT ? LAPSE_STATE_IO : LAPSE_STATE_LOCK;
}

/* CPU time between two looks at one call was used in that call, even if the thread has blocked again. */
static observation observe_cpu(observer *self, const sampled_thread *thread, uint64_t word, uint64_t ticks,
                               const tick *now)
{
    observation seen = {0};
    bool same_call = word == self->word && !word_is_hosted(word);
    uint64_t before = self->meter.clock_ns;
    if (look(self, thread, word, now, &seen.moved)) {
        seen.running = meter_charge_running(&self->meter, ticks, UINT64_MAX, now->interval_ns);
    } else if (same_call && seen.moved) {
        uint64_t used = (self->meter.clock_ns - before) / now->interval_ns;
        seen.running = meter_charge_unseen(&self->meter, used, used, now->interval_ns);
    }
    return seen;
}

static bool is_stopped(const sampled_thread *thread, const tick *now)
{
    return now->collector && now->collector != thread;
}

static observation observe_wall(observer *self, const sampled_thread *thread, uint64_t word, uint64_t ticks,
                                const tick *now)
{
    bool stopped = is_stopped(thread, now);
    if (word_is_wait(word) || (stopped && word_is_hosted(word)))
        return (observation){.other = ticks,
                             .other_state = stopped ? LAPSE_STATE_COLLECTOR : word_state(word)};
    observation seen = {0};
    bool running = look(self, thread, word, now, &seen.moved);
    seen.running = running ? meter_charge_running(&self->meter, ticks, ticks, now->interval_ns)
                           : meter_charge_unseen(&self->meter, ticks - 1, ticks - 1, now->interval_ns);
    seen.other = ticks - seen.running;
    if (stopped)
        seen.other_state = LAPSE_STATE_COLLECTOR;
    else
        seen.other_state = running ? LAPSE_STATE_RUNNABLE : state_off_cpu(self, thread, word);
    return seen;
}

observation observe(observer *self, const sampled_thread *thread, uint64_t word, uint64_t ticks,
                    const tick *now)
{
    return (now->mode == LAPSE_MODE_WALL ? observe_wall : observe_cpu)(self, thread, word, ticks, now);
}

/* In wall mode only the ticks that a thread missed leave room to catch up with its clock. */
observation observe_missed(observer *self, const sampled_thread *thread, uint64_t ticks, const tick *now)
{
    uint64_t advance = meter_read(&self->meter, target_cpu_ns(thread->target));
    uint64_t used = (advance + now->interval_ns / 2) / now->interval_ns;
    return (observation){
        .running = meter_charge_unseen(&self->meter, used, used < ticks ? used : ticks, now->interval_ns)};
}

observation observe_leased(observer *self, const lease_slot *slot, uint64_t ticks, const tick *then)
{
    bool wall = then->mode == LAPSE_MODE_WALL;
    meter_read(&self->meter, slot->clock_ns);
    self->looked_ns = then->now_ns;
    self->status = TARGET_UNKNOWN;
    uint64_t limit = wall ? ticks : UINT64_MAX;
    uint64_t running = meter_charge_running(&self->meter, slot->ticks_run, limit, then->interval_ns);
    return (observation){
        .running = running, .other = wall ? ticks - running : 0, .other_state = LAPSE_STATE_RUNNABLE};
}

bool observe_is_runnable(observer *self, const sampled_thread *thread, const tick *now)
{
    return !is_stopped(thread, now) && state_off_cpu(self, thread, self->word) == LAPSE_STATE_RUNNABLE;
}

bool observe_ran_unseen(const observer *self, const sampled_thread *thread, uint64_t span_ns, const tick *now)
{
    return now->now_ns > self->looked_ns + span_ns &&
           target_cpu_ns(thread->target) > self->meter.clock_ns + span_ns;
}

observation observe_at_end(observer *self, const sampled_thread *thread, uint64_t word, uint64_t ticks,
                           const tick *now)
{
    bool wall = now->mode == LAPSE_MODE_WALL;
    if (wall && word_is_wait(word))
        return observation_of_word(word, ticks);
    uint64_t advance = meter_read(&self->meter, target_cpu_ns(thread->target));
    uint64_t limit = wall ? ticks : UINT64_MAX;
    bool busy = advance >= (now->now_ns - self->looked_ns) / 2;
    uint64_t running =
        (busy ? meter_charge_running : meter_charge_unseen)(&self->meter, ticks, limit, now->interval_ns);
    return (observation){.running = running,
                         .other = wall ? ticks - running : 0,
                         .other_state = word_is_hosted(word) ? LAPSE_STATE_RUNNABLE : LAPSE_STATE_FOREIGN};
}
