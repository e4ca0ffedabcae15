/* A thread that stays in hosted code can take its stacks without being asked. It then sets timers of its own
 * for the schedule's ticks, and the sampler thread only collects the stacks now and then. Each pause is
 * longer, so this is used only where requests would give wrong shares:
 *
 *   - No core is spare. The sampler thread would get a CPU when the scheduler allows, not when a tick is due.
 *   - The thread is new. It may be one of a crowd that keeps the sampler thread from a CPU throughout.
 *   - The thread makes many short system calls. A signal from another core is pending for some microseconds
 *     before it interrupts, and lands at the end of any call that is made meanwhile.
 *
 * own-timers.c is the sampler's half, under LOCK_SAMPLER. own-timers-handler.c is the thread's. */
#ifndef LAPSE_SAMPLER_OWN_TIMERS_H
#define LAPSE_SAMPLER_OWN_TIMERS_H

#include "runtime/sampler/source.h"

/* With two alarms the next is already set when one rings, so the kernel programs its timer only once a tick.
 */
enum { OWN_ALARMS = 2 };

typedef enum { OWN_TIMERS_OFF, OWN_TIMERS_OFFERED, OWN_TIMERS_ON } own_timers_status;

/* The sampler stores OWN_TIMERS_OFFERED, and the handler of its next request starts the timers. Either side
 * may store OWN_TIMERS_OFF. Only the thread sets the alarms and `are_armed`, and it cancels them before it
 * leaves hosted code. The last group of fields is the thread's while `are_armed` is set, and otherwise the
 * sampler's. */
typedef struct {
    _Atomic own_timers_status status;
    atomic_bool are_armed, has_alarms;
    /* One bit for each of the thread's latest signals: whether it landed at the end of a system call. */
    _Atomic uint64_t landings;
    uint64_t wanted_until_ns; /* even with a spare core. Only the sampler uses it */
    /* Only the thread uses these, in a wait or a call that ended its timers: when the next tick is due, and
     * its CPU clock when it left hosted code. Otherwise the first is zero. */
    uint64_t unserved_tick_ns, left_cpu_ns;

    schedule plan;
    uint64_t origin_ns; /* when the schedule's time was zero */
    lapse_mode mode;
    alarm_id alarms[OWN_ALARMS];
    uint64_t next_tick, first_unset_tick;
    uint64_t served_ns, served_cpu_ns; /* when the handler last ran */
} own_timers;

struct attached_thread;

/* ---- The sampler's half ---- */

/* Notes how the latest signals have landed, and returns whether one of the three cases above holds. */
bool own_timers_review(own_timers *self, const moment *now);
/* False if the system has no alarms, or if the thread has not cancelled its earlier ones yet. */
bool own_timers_offer(own_timers *self, const os_thread *thread, const moment *now);
/* Afterwards no alarm rings. */
void own_timers_close(own_timers *self);

/* ---- The thread's half, which may be called from a signal handler ---- */

/* In the handler of a request. */
void own_timers_start_if_offered(struct attached_thread *thread, cpu_landing landing);
/* In the handler of any other signal. Takes a stack if a tick is due. */
void own_timers_serve(struct attached_thread *thread, const interruption *event);
/* An alarm that has rung may still be pending. Keeps errno. */
void own_timers_cancel(own_timers *self);
/* Cancels them as the thread leaves hosted code. Keeps errno. */
void own_timers_leave(own_timers *self);
/* Just before the thread is back in hosted code, if `unserved_tick_ns` is set. The sampler thread may have
 * had no CPU since the timers ended, and would then charge the ticks of this wait or call to the code after
 * it. So the thread queues its stack for those ticks. Keeps errno. */
void own_timers_return(struct attached_thread *thread, uint64_t word);

#endif
