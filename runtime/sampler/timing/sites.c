#include "runtime/sampler/timing/sites.h"
#include "runtime/sampler/signals.h"

/* The source lengthens each pause a little, so it runs only while it is of use. */
enum { WATCH_TICKS = 500, WATCH_NS = 100000000 };
/* About as long as a signal is on its way. */
enum { JUST_BEFORE_NS = 6000 };

void sites_watch(sites *self, sampled_thread *thread, bool needed, const tick *now)
{
    mailbox *box = &thread->unasked_box;
    if (needed) {
        /* What came after the source was last turned off may be in code that is gone. */
        if (!self->needed_at_tick && box->status == MAILBOX_FULL)
            box->status = MAILBOX_CLOSED;
        self->needed_at_tick = now->count + 1;
        target_watch(thread->target, now->interval_ns);
    }
    if (!self->needed_at_tick)
        return;
    uint64_t unneeded = now->count + 1 - self->needed_at_tick;
    if (unneeded > WATCH_TICKS && unneeded * now->interval_ns > WATCH_NS)
        sites_unwatch(self, thread);
    else if (box->status == MAILBOX_CLOSED)
        mailbox_open(box);
}

void sites_unwatch(sites *self, sampled_thread *thread)
{
    target_watch(thread->target, 0);
    self->needed_at_tick = 0;
}

/* Sites are odd, which leaves the even keys free. */
static uint64_t key_before(uint64_t site)
{
    return site + 1;
}

static const site_frames *find(const sites *self, uint64_t key)
{
    for (int i = 0; i < SITE_COUNT; i++)
        if (self->latest[i].key == key)
            return &self->latest[i];
    return NULL;
}

static void file(sites *self, uint64_t key, const mailbox *box)
{
    const site_frames *known = find(self, key);
    site_frames *place = &self->latest[known ? known - self->latest : self->next_victim++ % SITE_COUNT];
    place->key = key;
    place->activity = box->context.activity;
    kept_stack_set(&place->frames, &box->walk, box->context.site != 0);
}

uint64_t sites_collect(sites *self, sampled_thread *thread)
{
    mailbox *box = &thread->unasked_box;
    uint64_t inside = box->context.site;
    bool is_before = !inside && !thread->note_next_exit && thread->exit_ns - box->filled_ns < JUST_BEFORE_NS;
    if (!inside && !is_before) {
        box->status = MAILBOX_CLOSED;
        return 0;
    }
    if (!mailbox_take(box))
        return 0;
    file(self, inside ? inside : key_before(thread->exit_site), box);
    return inside;
}

/* The system gives no frame pointer, so a walk through code that needs one ends early. That leaves a gap
 * but not a cut stack, since the caller's frames are known. */
void sites_read_blocked(sites *self, const sampled_thread *thread, uintptr_t anchor, uint64_t clock_ns)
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

const lapse_stack *sites_inside(const sites *self, uint64_t site, lapse_state state)
{
    if (state != LAPSE_STATE_RUNNING && (state != LAPSE_STATE_RUNNABLE || self->blocked.stack.length))
        return &self->blocked.stack;
    const site_frames *known = find(self, site);
    return known ? &known->frames.stack : NULL;
}

const site_frames *sites_before(const sites *self, uint64_t site)
{
    return find(self, key_before(site));
}

void sites_forget(sites *self)
{
    kept_stack_free(&self->blocked);
    for (int i = 0; i < SITE_COUNT; i++) {
        self->latest[i].key = 0;
        kept_stack_free(&self->latest[i].frames);
    }
}
