#include "runtime/sampler/timing/track.h"
#include "runtime/sampler/threads/names.h"
#include "runtime/sampler/timing/observe.h"
#include "runtime/sampler/timing/sites.h"

#include <stdlib.h>
#include <string.h>

/* A thread spends at most an eighth of its time on being sampled. The handler cannot time its own delivery.
 */
enum { PAUSE_PARTS = 8, PAUSE_CREDIT_NS = 5000000, DELIVERY_NS = 12000 };
/* Time whose stack never came is charged to the latest one, up to this much. More than that has no stack. */
enum { GUESS_LIMIT_NS = 10000000 };
/* No signal is on its way to a running thread for this long. */
enum { LOST_SIGNAL_NS = 4000000 };

/* Ending a lease costs as much as it saves in a few ticks, so it is for a thread that has stayed in hosted
 * code for that long, or did during its last lease. */
enum { STEADY_TICKS = 2 };
/* A new thread has one until the sampler can have noticed a crowd, unless threads have lately been too brief
 * to be worth its cost. */
enum { FIRST_LEASE_NS = 50000000, MANY_BRIEF_THREADS = 8 };
enum { RESTLESS_CHANGES = 8 };
/* A thread is short if it uses at most the first, and its stack stands for others for the second. */
enum { SHORT_THREAD_TICKS = 4, ESTATE_TICKS = 100 };

typedef enum { REQUEST_NONE, REQUEST_OPEN, REQUEST_ABANDONED } request_status;

/* Time is owed either to `latest`, while `held_word` is still the thread's state word, or to the next
 * stack that comes. */
typedef struct track {
    uint64_t ticks; /* accounted for */
    uint64_t held_word;
    request_status request;
    uint64_t requested_ns;

    bool selected;
    const char *selection; /* with the next two, what `selected` was worked out from */
    uint64_t task, names_version;

    uint64_t owed_total, owed_until_ns;
    uint64_t owed[LAPSE_STATE_COUNT]; /* in intervals */

    bool is_restless; /* at the last visit it was running, and had changed state many times */
    bool lent;        /* a lease was offered, and its end has not been seen */
    uint64_t steady_ticks;

    throttle pauses;
    observer observer;
    kept_stack latest;
    capture_context context;
    bool latest_is_wait;
    uintptr_t anchor;
    sites sites;
} track;

track *track_new(void)
{
    track *self = calloc(1, sizeof *self);
    if (self) {
        self->selected = true;
        self->pauses = (throttle){.credit_ns = PAUSE_CREDIT_NS, .parts = PAUSE_PARTS};
    }
    return self;
}

static void forget_stacks(track *self)
{
    kept_stack_free(&self->latest);
    sites_forget(&self->sites);
}

void track_free(track *self)
{
    if (self)
        forget_stacks(self);
    free(self);
}

/* ---- Owing and paying ---- */

static void owe(track *self, const observation *seen, const tick *now)
{
    self->owed_until_ns = now->now_ns;
    self->owed[LAPSE_STATE_RUNNING] += seen->running;
    self->owed[seen->other_state] += seen->other;
    self->owed_total += seen->running + seen->other;
}

static void forget_owed(track *self)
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

/* Stores what is owed against the latest stack. */
static void pay(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    for (lapse_state state = 0; self->owed_total && state < LAPSE_STATE_COUNT; state++)
        if (self->owed[state])
            pay_state(thread, state, now);
    forget_owed(self);
}

static void pay_without_new_stack(sampled_thread *thread, const tick *now)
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
    pay(thread, now);
}

static void release_held(sampled_thread *thread, const tick *now)
{
    if (thread->track->held_word)
        pay(thread, now);
    thread->track->held_word = 0;
}

/* ---- Getting stacks ---- */

static void keep(track *self, const stack_walk *walk, const capture_context *context, const tick *now)
{
    kept_stack_set(&self->latest, walk, false);
    self->context = *context;
    self->sites.blocked.stack.length = 0;
    now->store->stats.stacks_walked++;
}

static bool take_stack(sampled_thread *thread, mailbox *box, const tick *now)
{
    track *self = thread->track;
    throttle_charge(&self->pauses, now->now_ns, mailbox_cost_ns(box) + DELIVERY_NS);
    if (!mailbox_take(box) || (thread->left_ns && box->filled_ns >= thread->left_ns))
        return false;
    keep(self, &box->walk, &box->context, now);
    pay(thread, now);
    return true;
}

static void take_answer(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    mailbox *box = &thread->stack_box;
    bool wanted = self->request == REQUEST_OPEN;
    self->request = REQUEST_NONE;
    if (!wanted) {
        box->status = MAILBOX_CLOSED;
        return;
    }
    if (take_stack(thread, box, now) && box->context.at_exit)
        sites_watch(&self->sites, thread, true, now);
}

/* A thread with a lease may have served a tick that the sampler has yet to reach. */
static uint64_t take_ticks(track *self, const tick *now)
{
    uint64_t first = self->ticks > now->dozed ? self->ticks : now->dozed;
    self->ticks = first > now->count ? first : now->count;
    return self->ticks - first;
}

/* The last slot may come after the thread has been seen in the wait or call that ended its lease. */
static void take_leased(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    self->lent = thread->lease.status != LEASE_NONE;
    for (lease_slot *slot; (slot = lease_full_slot(&thread->lease)); lease_return_slot(&thread->lease)) {
        release_held(thread, now);
        tick then = *now;
        then.count = slot->count;
        then.now_ns = slot->box.filled_ns;
        const observation seen = observe_leased(&self->observer, slot, take_ticks(self, &then), &then);
        owe(self, &seen, &then);
        take_stack(thread, &slot->box, &then);
    }
}

/* If the thread leaves meanwhile, the walk is worthless and the thread answers for itself. */
static void walk_from_anchor(sampled_thread *thread, uint64_t word, const tick *now)
{
    track *self = thread->track;
    stack_walk walk;
    capture_context context;
    capture_prepare_anchored(thread, word, &walk, &context);
    uintptr_t anchor = walk.registers.value[CPU_SP];
    walk_to_end(&walk);
    if (!thread_claim_request(thread, word | WORD_REQUESTED))
        return;
    thread->stack_box.status = MAILBOX_CLOSED;
    keep(self, &walk, &context, now);
    self->request = REQUEST_NONE;
    self->held_word = word;
    self->anchor = anchor;
}

/* Returns the state word at the instant that the stack belongs to. The flag is set whatever the state has
 * become: trying again until it stood still would favour the states that last. */
static uint64_t request_stack(sampled_thread *thread, const tick *now)
{
    release_held(thread, now);
    if (!mailbox_open(&thread->stack_box))
        return thread->word;
    thread->track->request = REQUEST_OPEN;
    thread->sending = true;
    uint64_t word = atomic_fetch_or(&thread->word, WORD_REQUESTED);
    if (word_is_hosted(word)) {
        target_interrupt(thread->target);
        now->store->stats.signals_sent++;
    }
    thread->sending = false;
    thread->track->requested_ns = word_is_hosted(word) ? system_now_ns() : now->now_ns;
    thread->track->latest_is_wait = word_is_wait(word);
    if (!word_is_hosted(word))
        walk_from_anchor(thread, word, now);
    return word;
}

/* False if there is none, or if the thread has claimed it. */
static bool take_request_back(sampled_thread *thread)
{
    uint64_t word = thread->word;
    if (!(word & WORD_REQUESTED) || !thread_claim_request(thread, word))
        return false;
    thread->stack_box.status = MAILBOX_CLOSED;
    thread->track->request = REQUEST_NONE;
    return true;
}

/* New frames from inside a call that goes on stand for the time since the last ones. */
static void take_unasked(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    throttle_charge(&self->pauses, now->now_ns, mailbox_cost_ns(&thread->unasked_box));
    uint64_t site = sites_collect(&self->sites, thread);
    if (site && self->held_word && site == self->context.site) {
        now->store->stats.stacks_walked++;
        pay(thread, now);
    }
}

void track_collect(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    if (self->sites.needed_at_tick && thread->unasked_box.status == MAILBOX_FULL)
        take_unasked(thread, now);
    if (self->request != REQUEST_NONE && thread->stack_box.status == MAILBOX_FULL)
        take_answer(thread, now);
    if (self->lent)
        take_leased(thread, now);
    if (self->held_word && self->held_word != thread->word)
        release_held(thread, now);
}

void track_flush(sampled_thread *thread, const tick *now)
{
    track_collect(thread, now);
    if (thread->track->held_word)
        pay(thread, now);
}

/* ---- Visits ---- */

static bool is_selected(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    uint64_t task = now->selection ? thread->task : 0;
    if (self->selection == now->selection &&
        (!now->selection || (self->task == task && self->names_version == now->names_version)))
        return self->selected;
    bool was_selected = self->selected;
    self->selection = now->selection;
    self->task = task;
    self->names_version = now->names_version;
    self->selected = names_match(now->selection, thread->id, task);
    if (self->selected && !was_selected)
        observe_from_now(&self->observer, thread, now);
    if (!self->selected)
        sites_unwatch(&self->sites, thread);
    return self->selected;
}

bool track_is_hosted(const sampled_thread *thread)
{
    return thread->track->selected && word_is_hosted(thread->word);
}

bool track_is_idle(const sampled_thread *thread, uint64_t until_ns)
{
    const observer *seen = &thread->track->observer;
    return !word_is_hosted(seen->word) && seen->word == thread->word && seen->next_look_ns >= until_ns;
}

static bool wants_lease(sampled_thread *thread, const tick *now)
{
    return lease_is_worthwhile(&thread->lease, now) && now->now_ns >= thread->track->pauses.rest_until_ns;
}

/* Returns whether the thread goes on taking its own stacks. In wall mode it counts the ticks that it misses
 * as spent waiting for a CPU, so any other cause ends the lease. */
static bool follow_lease(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    if (thread->lease.status != LEASE_HELD)
        return false;
    sites_watch(&self->sites, thread, false, now);
    if (now->mode == LAPSE_MODE_CPU)
        take_ticks(self, now);
    bool is_held_up = now->count > self->ticks + 1 && !observe_is_runnable(&self->observer, thread, now);
    if (wants_lease(thread, now) && !is_held_up &&
        !observe_ran_unseen(&self->observer, thread, 2 * now->interval_ns + LOST_SIGNAL_NS, now))
        return true;
    thread->lease.status = LEASE_NONE;
    take_leased(thread, now);
    return false;
}

static void follow_foreign_call(sampled_thread *thread, uint64_t word, const observation *seen, bool is_new,
                                const tick *now)
{
    track *self = thread->track;
    bool foreign = word_state(word) == LAPSE_STATE_FOREIGN;
    if ((foreign || self->sites.needed_at_tick) && now->now_ns >= self->pauses.rest_until_ns)
        sites_watch(&self->sites, thread, foreign && seen->running, now);
    if (!foreign || self->held_word != word || !(is_new || seen->moved))
        return;
    if (self->owed[LAPSE_STATE_FOREIGN])
        pay(thread, now);
    self->sites.blocked.stack.length = 0;
    if (seen->other && seen->other_state == LAPSE_STATE_FOREIGN)
        sites_read_blocked(&self->sites, thread, self->anchor, self->observer.meter.clock_ns);
}

static bool offer_lease(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    if (self->lent || !wants_lease(thread, now))
        return false;
    self->lent = lease_offer(&thread->lease, thread->target, now);
    return self->lent;
}

/* The request only carries the offer: its stack is of no tick's. */
static void lend_between_ticks(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    if (self->request != REQUEST_NONE || !offer_lease(thread, now))
        return;
    request_stack(thread, now);
    if (self->request == REQUEST_OPEN)
        self->request = REQUEST_ABANDONED;
}

static observation observe_habits(sampled_thread *thread, uint64_t word, uint64_t ticks, const tick *now)
{
    track *self = thread->track;
    uint64_t changes = word / WORD_CHANGE - self->observer.word / WORD_CHANGE;
    observation seen = observe(&self->observer, thread, word, ticks, now);
    self->steady_ticks = word_is_hosted(word) && !changes ? self->steady_ticks + ticks : 0;
    self->is_restless = seen.running && changes >= RESTLESS_CHANGES;
    return seen;
}

/* A sampler that was kept from a CPU often gets one because the thread has begun to wait. The work before
 * that must not count as part of the wait. Returns the ticks that are left. */
static uint64_t pay_missed_work(sampled_thread *thread, uint64_t ticks, const tick *now)
{
    track *self = thread->track;
    if (now->mode != LAPSE_MODE_WALL || ticks == 1 || self->held_word || self->request != REQUEST_NONE ||
        !word_is_wait(thread->word))
        return ticks;
    const observation missed = observe_missed(&self->observer, thread, ticks - 1, now);
    owe(self, &missed, now);
    pay_without_new_stack(thread, now);
    return ticks - missed.running;
}

/* A look at a thread's clock or state word takes cache lines from it, and so lengthens its next call. One
 * that makes many is asked for its stack before that, on the chance that it is still running. */
static void sample(sampled_thread *thread, uint64_t ticks, const tick *now)
{
    track *self = thread->track;
    bool is_new = self->is_restless && self->request == REQUEST_NONE;
    uint64_t word = is_new ? request_stack(thread, now) : word_without_request(thread->word);
    observation seen = observe_habits(thread, word, ticks, now);
    const bool is_steady =
        self->steady_ticks >= STEADY_TICKS || (word_is_hosted(word) && thread->lease.taken > STEADY_TICKS);
    if (!seen.running && !seen.other) {
        if (is_steady && now->is_crowded && !self->lent && observe_is_runnable(&self->observer, thread, now))
            lend_between_ticks(thread, now);
        return;
    }
    /* A signal is lost if the program waits for it, or if it merges with that of a timer that is then reset.
     */
    if (seen.running && self->request != REQUEST_NONE && now->now_ns > self->requested_ns + LOST_SIGNAL_NS)
        take_request_back(thread);
    if (!is_new && word != self->held_word && self->request == REQUEST_NONE) {
        is_new = true;
        if (is_steady)
            offer_lease(thread, now);
        uint64_t expected = word;
        word = request_stack(thread, now);
        if (now->mode == LAPSE_MODE_WALL && word_state(word) != word_state(expected))
            seen = observation_of_word(word, ticks);
    }
    follow_foreign_call(thread, word, &seen, is_new, now);
    owe(self, &seen, now);
}

void track_visit(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    track_collect(thread, now);
    if (follow_lease(thread, now) || (!self->held_word && now->now_ns < self->pauses.rest_until_ns))
        return;
    uint64_t ticks = take_ticks(self, now);
    if (ticks && is_selected(thread, now))
        sample(thread, pay_missed_work(thread, ticks, now), now);
}

/* ---- Beginning and ending ---- */

void track_begin(sampled_thread *thread, const tick *now)
{
    thread->track->ticks = now->count;
    if (is_selected(thread, now))
        observe_from_now(&thread->track->observer, thread, now);
}

void track_welcome(sampled_thread *thread, const estate *ended, const tick *now)
{
    if (ended->brief_in_a_row >= MANY_BRIEF_THREADS)
        return;
    thread->lease.wanted_until_ns = now->now_ns + FIRST_LEASE_NS;
    lend_between_ticks(thread, now);
}

void track_clear(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    forget_owed(self);
    forget_stacks(self);
    thread->lease.status = LEASE_NONE;
    self->lent = false;
    self->held_word = 0;
    self->observer.meter = (cpu_meter){0};
    if (self->request == REQUEST_OPEN)
        self->request = REQUEST_ABANDONED;
    track_begin(thread, now);
}

/* The signal of a deleted timer may still come, so a holder is asked to take its own alarms back. */
void track_wind_down(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    thread->lease.status = LEASE_NONE;
    if (thread == thread_self && thread->lease.armed)
        lease_give_up(&thread->lease);
    track_collect(thread, now);
    uint64_t word = word_without_request(thread->word), ticks = take_ticks(self, now);
    if (!is_selected(thread, now))
        return;
    observation seen = observe_at_end(&self->observer, thread, word, ticks, now);
    if (!seen.running && !seen.other && !thread->lease.armed)
        return;
    /* A thread that is ending the region itself has left the code that used the time. */
    if (word != self->held_word && self->request == REQUEST_NONE && thread != thread_self)
        request_stack(thread, now);
    owe(self, &seen, now);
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
    owe(self, &unseen, now);
    if (self->observer.meter.used_ns > SHORT_THREAD_TICKS * now->interval_ns)
        return;
    if (self->latest.stack.length && !self->latest_is_wait) {
        pay(thread, now);
        swap_stacks(&self->latest, &ended->latest);
        ended->activity = self->context.activity;
        ended->tick = now->count;
    } else if (ended->latest.stack.length && now->count < ended->tick + ESTATE_TICKS) {
        self->context = (capture_context){.task = thread->task, .activity = ended->activity};
        swap_stacks(&self->latest, &ended->latest);
        pay(thread, now);
        swap_stacks(&self->latest, &ended->latest);
    }
}

bool track_awaits_answer(const sampled_thread *thread)
{
    return thread->track->request == REQUEST_OPEN && thread->stack_box.status != MAILBOX_FULL &&
           thread != thread_self;
}

static void withdraw_request(sampled_thread *thread)
{
    if (!take_request_back(thread) && thread->track->request == REQUEST_OPEN)
        thread->track->request = REQUEST_ABANDONED;
}

void track_end(sampled_thread *thread, const tick *now)
{
    track_collect(thread, now);
    withdraw_request(thread);
    release_held(thread, now);
    pay_without_new_stack(thread, now);
    sites_unwatch(&thread->track->sites, thread);
    lease_close(&thread->lease);
    mailbox_trim(&thread->stack_box);
    mailbox_trim(&thread->unasked_box);
}

void track_reset_in_child(sampled_thread *thread)
{
    track *self = thread->track;
    target_reset_in_child(thread->target);
    withdraw_request(thread);
    lease_reset_in_child(&thread->lease);
    self->lent = false;
    forget_owed(self);
    self->held_word = 0;
    self->sites.needed_at_tick = 0;
}
