#include "runtime/sampler/foreign.h"
#include "runtime/sampler/signals.h"

/* The source lengthens each pause a little, so it runs only while it is of use. */
enum { WATCH_TICKS = 500, WATCH_NS = 100000000 };

void foreign_watch(foreign_frames *self, sampled_thread *thread, bool running_foreign, const tick *now)
{
    if (running_foreign) {
        /* What came after the last watch ended may be in code that is gone. */
        if (!self->seen_at_tick && thread->foreign_box.status == MAILBOX_FULL)
            thread->foreign_box.status = MAILBOX_CLOSED;
        self->seen_at_tick = now->count;
        target_watch_foreign(thread->target, now->interval_ns);
    }
    if (!self->seen_at_tick)
        return;
    uint64_t unseen = now->count - self->seen_at_tick;
    if (unseen > WATCH_TICKS && unseen * now->interval_ns > WATCH_NS)
        foreign_unwatch(self, thread);
    else if (thread->foreign_box.status == MAILBOX_CLOSED)
        mailbox_open(&thread->foreign_box);
}

void foreign_unwatch(foreign_frames *self, sampled_thread *thread)
{
    target_watch_foreign(thread->target, 0);
    self->seen_at_tick = 0;
}

static unsigned position_of(const foreign_frames *self, uint64_t site)
{
    unsigned position = 0;
    while (position < FOREIGN_SITES && self->running[position].site != site)
        position++;
    return position;
}

uint64_t foreign_collect(foreign_frames *self, sampled_thread *thread)
{
    mailbox *box = &thread->foreign_box;
    if (!self->seen_at_tick || box->status != MAILBOX_FULL || !mailbox_take(box))
        return 0;
    unsigned position = position_of(self, box->context.site);
    if (position == FOREIGN_SITES)
        position = self->next_site++ % FOREIGN_SITES;
    self->running[position].site = box->context.site;
    kept_stack_set(&self->running[position].frames, &box->walk, true);
    return box->context.site;
}

/* The system gives no frame pointer, so a walk through code that needs one ends early. That leaves a gap
 * but not a cut stack, since the caller's frames are known. */
void foreign_read_blocked(foreign_frames *self, const sampled_thread *thread, uintptr_t anchor,
                          uint64_t clock_ns)
{
    stack_walk walk = {.stack = thread->stack, .stop_at = anchor};
    self->blocked.stack = (lapse_stack){0};
    if (!target_blocked_registers(thread->target, &walk.registers))
        return;
    walk.interrupted = true;
    walk_to_end(&walk);
    if (target_cpu_ns(thread->target) == clock_ns)
        kept_stack_set(&self->blocked, &walk, true);
    self->blocked.stack.end = LAPSE_END_ROOT;
}

const lapse_stack *foreign_frames_for(const foreign_frames *self, uint64_t site, lapse_state state)
{
    if (!site)
        return NULL;
    if (state != LAPSE_STATE_RUNNING && (state != LAPSE_STATE_RUNNABLE || self->blocked.stack.length))
        return &self->blocked.stack;
    unsigned position = position_of(self, site);
    return position < FOREIGN_SITES ? &self->running[position].frames.stack : NULL;
}

void foreign_forget(foreign_frames *self)
{
    kept_stack_free(&self->blocked);
    for (int i = 0; i < FOREIGN_SITES; i++) {
        self->running[i].site = 0;
        kept_stack_free(&self->running[i].frames);
    }
}
