#include "runtime/sampler/timing/track.h"
#include "runtime/sampler/timing/request.h"
#include "runtime/store/names.h"

#include <stdlib.h>

/* A thread spends at most an eighth of its time on being sampled. */
enum { PAUSE_PARTS = 8, PAUSE_CREDIT_NS = 5000000 };
/* No signal is on its way to a running thread for this long. */
enum { LOST_SIGNAL_NS = 4000000 };

/* Ending a lease costs as much as it saves in a few ticks, so it is for a thread that has stayed in hosted
 * code for that long, or did during its last lease. */
enum { STEADY_TICKS = 2 };
/* A new thread has one until the sampler can have noticed a crowd, unless threads have lately been too brief
 * to be worth its cost. */
enum { FIRST_LEASE_NS = 50000000, MANY_BRIEF_THREADS = 8 };
/* Of state, between two visits. */
enum { RESTLESS_CHANGES = 8 };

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
        debt_take_ticks(self, now);
    bool is_held_up = now->count > self->ticks + 1 && !observe_is_runnable(&self->observer, thread, now);
    if (wants_lease(thread, now) && !is_held_up &&
        !observe_ran_unseen(&self->observer, thread, 2 * now->interval_ns + LOST_SIGNAL_NS, now))
        return true;
    thread->lease.status = LEASE_NONE;
    request_take_leased(thread, now);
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
        debt_pay(thread, now);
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
    debt_owe(self, &missed, now);
    debt_pay_without_new_stack(thread, now);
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
        request_take_back(thread);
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
    debt_owe(self, &seen, now);
}

void track_visit(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    track_collect(thread, now);
    if (follow_lease(thread, now) || (!self->held_word && now->now_ns < self->pauses.rest_until_ns))
        return;
    uint64_t ticks = debt_take_ticks(self, now);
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
    debt_forget(self);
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
    uint64_t word = word_without_request(thread->word), ticks = debt_take_ticks(self, now);
    if (!is_selected(thread, now))
        return;
    observation seen = observe_at_end(&self->observer, thread, word, ticks, now);
    if (!seen.running && !seen.other && !thread->lease.armed)
        return;
    /* A thread that is ending the region itself has left the code that used the time. */
    if (word != self->held_word && self->request == REQUEST_NONE && thread != thread_self)
        request_stack(thread, now);
    debt_owe(self, &seen, now);
}

bool track_awaits_answer(const sampled_thread *thread)
{
    return thread->track->request == REQUEST_OPEN && thread->stack_box.status != MAILBOX_FULL &&
           thread != thread_self;
}

static void withdraw_request(sampled_thread *thread)
{
    if (!request_take_back(thread) && thread->track->request == REQUEST_OPEN)
        thread->track->request = REQUEST_ABANDONED;
}

void track_end(sampled_thread *thread, const tick *now)
{
    track_collect(thread, now);
    withdraw_request(thread);
    debt_release_held(thread, now);
    debt_pay_without_new_stack(thread, now);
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
    debt_forget(self);
    self->held_word = 0;
    self->sites.needed_at_tick = 0;
}
