/* A thread that stays in hosted code can be lent the schedule: alarms of its own then interrupt it at each
 * tick, and the sampler thread only collects the stacks now and then. That is worth a longer pause where
 *
 *   - no core is spare, so that each wake of the sampler thread displaces the program, and comes when the
 *     scheduler allows and not when the tick is due;
 *   - the thread is new, and may be one of a crowd that keeps the sampler thread from a CPU for its whole
 * life;
 *   - the thread makes many short system calls. A signal from another core is pending for some microseconds
 *     before it interrupts, and any call made meanwhile draws it.
 *
 * lease.c is the sampler's half, under LOCK_SAMPLER, and lease-holder.c the thread's. */
#ifndef LAPSE_SAMPLER_LEASE_H
#define LAPSE_SAMPLER_LEASE_H

#include "runtime/api/lapse.h"
#include "runtime/sampler/signals.h"
#include "runtime/sampler/threads/capture.h"
#include "runtime/sampler/timing/schedule.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* With two alarms the next is always set when one rings, so the kernel programs its timer once a tick. */
enum { LEASE_ALARMS = 2 };
/* Once the first number are full the sampler is late, and the holder spreads the rest over ever more ticks.
 */
enum { LEASE_PROMPT_SLOTS = 16, LEASE_SLOTS = 32 };

typedef enum { LEASE_NONE, LEASE_OFFERED, LEASE_HELD } lease_status;

typedef struct {
    mailbox box;        /* publishes the rest */
    uint64_t count;     /* the schedule's ticks so far */
    uint64_t ticks_run; /* of those since the last slot, the ones at which the thread had a CPU */
    uint64_t clock_ns;  /* its CPU clock */
} lease_slot;

/* The sampler offers, and the handler of its next request accepts. Either side may end the lease by storing
 * LEASE_NONE. Only the thread sets the alarms and `armed`, and it takes them back before it leaves hosted
 * code. While `armed` is false the rest is the sampler's; otherwise it owns only `taken` and full slots. */
typedef struct {
    _Atomic lease_status status;
    atomic_bool armed;
    /* One bit for each of the thread's latest signals: whether it landed at the end of a system call. */
    _Atomic uint64_t landings;
    uint64_t wanted_until_ns; /* even with a spare core; always the sampler's */

    schedule plan;
    uint64_t origin_ns; /* when the schedule's time was zero */
    lapse_mode mode;
    atomic_bool has_alarms;
    alarm_id alarms[LEASE_ALARMS];
    lease_slot *slots;
    char *memory; /* of their mailboxes */
    unsigned filled;
    atomic_uint taken;
    uint64_t ticks_passed, ticks_run; /* since the last slot was filled */

    uint64_t next_tick, first_unset_tick;
    uint64_t seen_ns, seen_clock_ns; /* when the handler last ran */
} lease;

/* Set by the sampler thread before it checks that no thread needs it, and sleeps through ticks. A thread that
 * gives up its lease or comes back to hosted code then wakes it. */
extern atomic_bool lease_sampler_dozes;

/* ---- The sampler's half ---- */

struct tick;

bool lease_is_worthwhile(lease *self, const struct tick *now);
/* False if the system has no alarms, memory is short, or the thread has not given up an earlier lease. */
bool lease_offer(lease *self, const target *holder, const struct tick *now);
/* The oldest full slot, or null. The caller empties it and then gives it back. */
lease_slot *lease_full_slot(lease *self);
void lease_return_slot(lease *self);
/* Afterwards no alarm rings. */
void lease_close(lease *self);
void lease_reset_in_child(lease *self);
void lease_free(lease *self);

/* ---- The thread's half, which may be called from a signal handler ---- */

/* In the handler of a request. */
void lease_accept(struct sampled_thread *thread, cpu_landing landing);
/* In the handler of any other signal. False if no tick is due. */
bool lease_serve(struct sampled_thread *thread, const cpu_registers *registers, cpu_landing landing);
/* Takes the alarms back. One that has rung may still be pending. Keeps errno. */
void lease_give_up(lease *self);
void lease_wake_sampler(void);

#endif
