#include "runtime/sampler/threads/lease.h"
#include "runtime/sampler/threads/thread.h"

#include <errno.h>

/* Longer than an alarm takes to reach a thread that is running, and than interrupts that its clock omits. */
enum { PROMPT_NS = 25000, UNCOUNTED_NS = 5000 };

atomic_bool lease_sampler_dozes;

void lease_wake_sampler(void)
{
    if (atomic_exchange(&lease_sampler_dozes, false))
        timer_wake();
}

void lease_give_up(lease *self)
{
    int saved_errno = errno;
    self->status = LEASE_NONE;
    for (int i = 0; self->has_alarms && i < LEASE_ALARMS; i++)
        alarm_set(self->alarms[i], 0);
    self->armed = false;
    lease_wake_sampler();
    errno = saved_errno;
}

static uint64_t due_ns(const lease *self, uint64_t tick)
{
    return self->origin_ns + schedule_time_of(&self->plan, tick);
}

static uint64_t ticks_until(const lease *self, uint64_t time_ns)
{
    return schedule_ticks_until(&self->plan, time_ns - self->origin_ns);
}

static void set_alarms(lease *self, uint64_t now_ns, uint64_t clock_ns)
{
    uint64_t next = ticks_until(self, now_ns);
    for (uint64_t tick = next; tick < next + LEASE_ALARMS; tick++)
        if (tick >= self->first_unset_tick)
            alarm_set(self->alarms[tick % LEASE_ALARMS], due_ns(self, tick));
    self->first_unset_tick = next + LEASE_ALARMS;
    self->next_tick = next;
    self->seen_ns = now_ns;
    self->seen_clock_ns = clock_ns;
}

static void note_landing(lease *self, cpu_landing landing)
{
    uint64_t landings = atomic_load_explicit(&self->landings, memory_order_relaxed);
    atomic_store_explicit(&self->landings, landings << 1 | (landing == CPU_LANDED_AFTER_CALL),
                          memory_order_relaxed);
}

void lease_accept(sampled_thread *thread, cpu_landing landing)
{
    lease *self = &thread->lease;
    if (thread->at_exit)
        return;
    note_landing(self, landing);
    if (self->armed)
        lease_give_up(self);
    lease_status offered = LEASE_OFFERED;
    if (self->status != offered)
        return;
    self->armed = true;
    if (!atomic_compare_exchange_strong(&self->status, &offered, LEASE_HELD)) {
        self->armed = false;
        return;
    }
    /* The thread may have been about to leave hosted code. This has it look again. */
    thread->word += WORD_CHANGE;
    self->first_unset_tick = 0;
    set_alarms(self, system_now_ns(), system_own_cpu_ns());
}

/* An alarm comes late to a thread that was in the kernel or had no CPU. Its CPU clock tells which. */
static uint64_t ticks_run(const lease *self, uint64_t now_ns, uint64_t clock_ns)
{
    uint64_t ran_until = self->seen_ns + (clock_ns - self->seen_clock_ns) + UNCOUNTED_NS;
    if (ran_until > now_ns || now_ns < due_ns(self, self->next_tick) + PROMPT_NS)
        ran_until = now_ns;
    return ticks_until(self, ran_until) - self->next_tick;
}

static uint64_t stride(const lease *self)
{
    unsigned full = self->filled - self->taken;
    return full < LEASE_PROMPT_SLOTS ? 1 : UINT64_C(2) << (full - LEASE_PROMPT_SLOTS) / 2;
}

bool lease_serve(sampled_thread *thread, const cpu_registers *registers, cpu_landing landing)
{
    lease *self = &thread->lease;
    uint64_t now_ns = system_now_ns();
    if (!self->armed || thread->at_exit || now_ns < due_ns(self, self->next_tick))
        return false;
    lease_slot *slot = &self->slots[self->filled % LEASE_SLOTS];
    if (self->status != LEASE_HELD || slot->box.status != MAILBOX_OPEN || landing == CPU_LANDED_BLOCKED) {
        lease_give_up(self);
        return true;
    }
    uint64_t clock_ns = system_own_cpu_ns(), ticks = ticks_run(self, now_ns, clock_ns);
    set_alarms(self, now_ns, clock_ns);
    self->ticks_run += ticks;
    self->ticks_passed += self->mode == LAPSE_MODE_WALL ? 1 : ticks;
    if ((ticks || self->mode == LAPSE_MODE_WALL) && self->ticks_passed >= stride(self)) {
        note_landing(self, landing);
        slot->count = self->next_tick;
        slot->ticks_run = self->ticks_run;
        self->ticks_passed = self->ticks_run = 0;
        slot->clock_ns = clock_ns;
        self->filled++;
        /* An unknown stack cannot be copied, so its walks are cut until the sampler has learnt each rule. */
        if (!capture_into(&slot->box, thread, registers))
            lease_wake_sampler();
    }
    return true;
}
