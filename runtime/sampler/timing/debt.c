#include "runtime/sampler/timing/debt.h"

#include <string.h>

/* Time whose stack never came is charged to the latest one, up to this much. More than that has no stack. */
enum { GUESS_LIMIT_NS = 10000000 };
/* A thread is short if it uses at most the first, and its stack stands for others for the second. */
enum { SHORT_THREAD_TICKS = 4, ESTATE_TICKS = 100 };

/* A thread with a lease may have served a tick that the sampler has yet to reach. */
uint64_t debt_take_ticks(track *self, const tick *now)
{
    uint64_t first = self->ticks > now->dozed ? self->ticks : now->dozed;
    self->ticks = first > now->count ? first : now->count;
    return self->ticks - first;
}

void debt_owe(track *self, const observation *seen, const tick *now)
{
    self->owed_until_ns = now->now_ns;
    self->owed[LAPSE_STATE_RUNNING] += seen->running;
    self->owed[seen->other_state] += seen->other;
    self->owed_total += seen->running + seen->other;
}

void debt_forget(track *self)
{
    memset(self->owed, 0, sizeof self->owed);
    self->owed_total = 0;
}

static void pay_state(const sampled_thread *thread, lapse_state state, const tick *now)
{
    const track *self = thread->track;
    const capture_context *context = &self->context;
    const site_frames *before = context->at_exit ? sites_before(&self->sites, context->site) : NULL;
    const lapse_stack *inside =
        context->site && !context->at_exit ? sites_inside(&self->sites, context->site, state) : NULL;
    const store_tally sample = {.thread = thread->id,
                                .task = context->task,
                                .holder = context->holder,
                                .mode = now->mode,
                                .state = state,
                                .activity = before ? before->activity : context->activity,
                                .weight = self->owed[state] * now->interval_ns,
                                .units = self->owed[state]};
    store_add(now->store, &sample, self->owed_until_ns, inside,
              before ? &before->frames.stack : &self->latest.stack);
}

void debt_pay(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    for (lapse_state state = 0; self->owed_total && state < LAPSE_STATE_COUNT; state++)
        if (self->owed[state])
            pay_state(thread, state, now);
    debt_forget(self);
}

void debt_pay_without_new_stack(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    if (!self->owed_total)
        return;
    bool too_long = self->owed_total > 1 && self->owed_total * now->interval_ns > GUESS_LIMIT_NS;
    if (too_long || !self->latest.stack.length || self->latest_is_wait ||
        self->context.task != thread->task) {
        self->latest.stack = (lapse_stack){.end = LAPSE_END_NO_RULE};
        self->context = (capture_context){.task = thread->task};
    }
    debt_pay(thread, now);
}

void debt_release_held(sampled_thread *thread, const tick *now)
{
    if (thread->track->held_word)
        debt_pay(thread, now);
    thread->track->held_word = 0;
}

static void swap_stacks(kept_stack *a, kept_stack *b)
{
    const kept_stack held = *a;
    *a = *b;
    *b = held;
}

void track_settle(sampled_thread *thread, estate *ended, const tick *now)
{
    track *self = thread->track;
    bool is_brief = self->observer.meter.used_ns < now->interval_ns / 2;
    ended->brief_in_a_row = is_brief ? ended->brief_in_a_row + 1 : 0;
    if (now->mode != LAPSE_MODE_CPU || !self->selected)
        return;
    const observation unseen = {.running =
                                    meter_settle(&self->observer.meter, &ended->meters, now->interval_ns)};
    debt_owe(self, &unseen, now);
    if (self->observer.meter.used_ns > SHORT_THREAD_TICKS * now->interval_ns)
        return;
    if (self->latest.stack.length && !self->latest_is_wait) {
        debt_pay(thread, now);
        swap_stacks(&self->latest, &ended->latest);
        ended->activity = self->context.activity;
        ended->tick = now->count;
    } else if (ended->latest.stack.length && now->count < ended->tick + ESTATE_TICKS) {
        self->context = (capture_context){.task = thread->task, .activity = ended->activity};
        swap_stacks(&self->latest, &ended->latest);
        debt_pay(thread, now);
        swap_stacks(&self->latest, &ended->latest);
    }
}
