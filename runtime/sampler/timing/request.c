#include "runtime/sampler/timing/request.h"

/* The handler cannot time its own delivery. */
enum { DELIVERY_NS = 12000 };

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
    debt_pay(thread, now);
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

/* The last slot may come after the thread has been seen in the wait or call that ended its lease. */
void request_take_leased(sampled_thread *thread, const tick *now)
{
    track *self = thread->track;
    self->lent = thread->lease.status != LEASE_NONE;
    for (lease_slot *slot; (slot = lease_full_slot(&thread->lease)); lease_return_slot(&thread->lease)) {
        debt_release_held(thread, now);
        tick then = *now;
        then.count = slot->count;
        then.now_ns = slot->box.filled_ns;
        const observation seen = observe_leased(&self->observer, slot, debt_take_ticks(self, &then), &then);
        debt_owe(self, &seen, &then);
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

uint64_t request_stack(sampled_thread *thread, const tick *now)
{
    debt_release_held(thread, now);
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

bool request_take_back(sampled_thread *thread)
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
        debt_pay(thread, now);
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
        request_take_leased(thread, now);
    if (self->held_word && self->held_word != thread->word)
        debt_release_held(thread, now);
}

void track_flush(sampled_thread *thread, const tick *now)
{
    track_collect(thread, now);
    if (thread->track->held_word)
        debt_pay(thread, now);
}
