/* How the sampler keeps time and reaches other threads. One signals-*.c implements it for each system.
 * The caller holds LOCK_SAMPLER unless a comment says otherwise. */
#ifndef LAPSE_SAMPLER_SIGNALS_H
#define LAPSE_SAMPLER_SIGNALS_H

#include "runtime/unwind/cpu.h"

#include <stdbool.h>
#include <stdint.h>

/* ---- The sampler thread ---- */

#define TIMER_NEVER UINT64_MAX

/* Starts the thread, which takes no signal and never ends. False, with errno, if it cannot. */
bool timer_thread_start(void (*run)(void));
/* Drops LOCK_SAMPLER until system_now_ns reaches the deadline or timer_wake is called. May return early. */
void timer_sleep_until(uint64_t deadline_ns);
/* On a system with alarms it needs no lock, and may be called from a signal handler. */
void timer_wake(void);
/* Whether each CPU that the sampler thread, which is the caller, may use has other work. */
bool timer_is_crowded(void);
/* How much later than a fine timer this one may wake on an idle machine. */
extern const uint64_t timer_coarseness_ns;

/* ---- Interruptions ---- */

bool signals_enable(void);
/* Also discards the interruptions that have not landed, unless the program has a handler of its own. */
void signals_disable(void);
/* Lets an interruption that was sent to the calling thread land now. Needs no lock, and keeps errno. */
void signals_deliver_pending(void);

/* ---- A sampled thread, as the system knows it ---- */

typedef struct target target;
struct sampled_thread;

typedef enum {
    TARGET_UNKNOWN,
    TARGET_DISPLACED, /* it ran until the sampler thread woke and took its CPU */
    TARGET_READY,     /* running, or ready to run */
    TARGET_BLOCKED,
    TARGET_IN_DISK_WAIT,
} target_status;

/* For the calling thread. Needs no lock. Null, with errno, on failure. */
target *target_open(struct sampled_thread *owner);
void target_close(target *self);
/* In the child of a fork, where the one thread has a new identity and no timers are left. */
void target_reset_in_child(target *self);

uint64_t target_cpu_ns(target *self);
/* Has the thread, which is in hosted code, claim the request in its state word and capture its stack. */
void target_interrupt(const target *self);
/* Has the thread call capture_unasked now and then while it runs, by a means that cannot interrupt a
 * system call. A period of zero ends that. */
void target_watch(target *self, uint64_t period_ns);

/* An alarm interrupts its thread once, at a time of system_now_ns, whatever the thread is doing. */
typedef void *alarm_id;
bool alarms_open(const target *self, alarm_id *alarms, int count);
void alarms_close(const alarm_id *alarms, int count);
/* A time of zero takes it back. Needs no lock, and may be called from a signal handler. */
void alarm_set(alarm_id alarm, uint64_t time_ns);

/* Only the sampler thread calls these two. The second gives the pc and sp of a blocked thread. */
target_status target_observe(const target *self);
bool target_blocked_registers(const target *self, cpu_registers *registers);

#endif
