#include "runtime/sampler/threads/lease.h"
#include "runtime/sampler/threads/mailbox.h"
#include "runtime/sampler/timing/tick.h"

#include <stdlib.h>

/* A holder cannot rest until the sampler ends its lease, which rules out high rates. */
enum { SHORTEST_INTERVAL_NS = 250000 };
/* So many of 64 signals, landing after system calls, earn a thread leases for this long. */
enum { MANY_LANDINGS = 3, CALLS_OFTEN_NS = 1000000000 };

/* A holder would not notice that its name or task had left a selection. */
bool lease_is_worthwhile(lease *self, const tick *now)
{
    if (__builtin_popcountll(self->landings) >= MANY_LANDINGS)
        self->wanted_until_ns = now->now_ns + CALLS_OFTEN_NS;
    return (now->is_crowded || now->now_ns < self->wanted_until_ns) && !now->selection &&
           now->interval_ns >= SHORTEST_INTERVAL_NS;
}

static bool open_slots(lease *self)
{
    if (!self->slots)
        self->slots = calloc(LEASE_SLOTS, sizeof *self->slots);
    if (!self->memory)
        self->memory = system_map(LEASE_SLOTS * mailbox_first_bytes);
    if (!self->slots || !self->memory)
        return false;
    for (size_t i = 0; i < LEASE_SLOTS; i++) {
        mailbox *box = &self->slots[i].box;
        if (!box->entries)
            mailbox_furnish(box, self->memory + i * mailbox_first_bytes);
        mailbox_open(box);
    }
    self->filled = 0;
    self->taken = 0;
    self->ticks_passed = self->ticks_run = 0;
    return true;
}

bool lease_offer(lease *self, const target *holder, const tick *now)
{
    if (self->armed)
        return false;
    self->has_alarms = self->has_alarms || alarms_open(holder, self->alarms, LEASE_ALARMS);
    if (!self->has_alarms || !open_slots(self))
        return false;
    self->plan = *now->plan;
    self->origin_ns = now->origin_ns;
    self->mode = now->mode;
    self->status = LEASE_OFFERED;
    return true;
}

lease_slot *lease_full_slot(lease *self)
{
    lease_slot *slot = &self->slots[self->taken % LEASE_SLOTS];
    return slot->box.status == MAILBOX_FULL ? slot : NULL;
}

void lease_return_slot(lease *self)
{
    mailbox_open(&self->slots[self->taken++ % LEASE_SLOTS].box);
}

static void free_slots(lease *self, bool only_large)
{
    for (int i = 0; self->slots && i < LEASE_SLOTS; i++) {
        self->slots[i].box.status = MAILBOX_CLOSED;
        (only_large ? mailbox_trim : mailbox_free)(&self->slots[i].box);
    }
}

void lease_close(lease *self)
{
    self->status = LEASE_NONE;
    if (self->has_alarms)
        alarms_close(self->alarms, LEASE_ALARMS);
    self->has_alarms = false;
    if (!self->armed)
        free_slots(self, true);
}

void lease_reset_in_child(lease *self)
{
    self->status = LEASE_NONE;
    self->armed = self->has_alarms = false;
    lease_sampler_dozes = false;
}

void lease_free(lease *self)
{
    free_slots(self, false);
    free(self->slots);
    system_unmap(self->memory, LEASE_SLOTS * mailbox_first_bytes);
}
