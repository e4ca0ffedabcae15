/* How the sampler keeps time and reaches other threads. One signals-*.c implements it for each system.
 * The caller holds LOCK_SAMPLER unless a comment says otherwise. */
#ifndef LAPSE_SAMPLER_SIGNALS_H
#define LAPSE_SAMPLER_SIGNALS_H

#include "runtime/unwind/cpu.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- The sampler thread ---- */

#define SLEEP_FOREVER UINT64_MAX

/* Starts the thread, which takes no signal and never ends. False, with errno, if it cannot. */
bool sampler_thread_start(void (*run)(void));
/* Drops LOCK_SAMPLER until system_now_ns reaches the deadline, or until sampler_thread_wake is called. It may
 * return early. */
void sampler_thread_sleep_until(uint64_t deadline_ns);
/* On a system with alarms it needs no lock, and may be called from a signal handler. */
void sampler_thread_wake(void);
/* Whether every CPU that the sampler thread, which is the caller, may use has other work. */
bool sampler_thread_is_crowded(void);
/* How much later than asked the sampler thread may wake on an idle machine. */
extern const uint64_t sampler_thread_lateness_ns;

/* The largest queue of stacks that a thread may have. It is smaller where untouched memory has a cost. */
extern const size_t largest_queue_bytes;

/* ---- Interruptions ---- */

typedef enum {
    INTERRUPT_REQUEST,    /* from os_thread_interrupt */
    INTERRUPT_ALARM,      /* from alarm_set */
    INTERRUPT_CPU_TIMER,  /* from os_thread_set_cpu_timer */
    INTERRUPT_PERF_CLOCK, /* from os_thread_start_perf_clock */
    INTERRUPT_STRAY,      /* somebody else sent the sampler's signal */
} interrupt_cause;

/* What a source of samples is told when one of its threads has been interrupted. */
typedef struct {
    interrupt_cause cause;
    cpu_registers registers;
    cpu_landing landing;
    uint64_t periods; /* of a CPU timer, since it last fired */
} interruption;

/* Installs the handler on a signal that the program does not handle. If it handles them all, no thread is
 * interrupted and all time is unseen. */
void signals_enable(void);
/* Puts the program's action back, and discards the interruptions that have not landed. */
void signals_disable(void);
/* Whether the program has replaced the handler, or has been seen to use io_uring. signals_enable must then be
 * called again, and every timer made again. */
bool signals_need_renewal(void);
/* These two are about the calling thread. They need no lock, and keep errno. The first lets an interruption
 * that was sent land now. */
void signals_deliver_pending(void);
bool signals_are_masked(void);

/* ---- A sampled thread, as the operating system knows it ---- */

typedef struct os_thread os_thread;
struct sampled_thread;

typedef enum {
    THREAD_UNKNOWN,
    THREAD_DISPLACED, /* it ran until the sampler thread woke and took its CPU */
    THREAD_READY,     /* running, or ready to run */
    THREAD_BLOCKED,
    THREAD_IN_DISK_WAIT,
} os_thread_status;

/* For the calling thread. Needs no lock. Null, with errno, on failure. */
os_thread *os_thread_open(struct sampled_thread *owner);
void os_thread_close(os_thread *self);
/* In the child of a fork, where the one thread has a new identity and no timers are left. */
void os_thread_reset_in_child(os_thread *self);

uint64_t os_thread_cpu_ns(os_thread *self);

/* Only for a thread that tolerates a signal, which is one in hosted code. */
void os_thread_interrupt(const os_thread *self);

/* A CPU timer interrupts its thread after each period of CPU time, but only at a tick of the kernel. It
 * interrupts no system call. A period of zero turns it off, and any other leaves a timer that is on as it is.
 */
void os_thread_set_cpu_timer(os_thread *self, uint64_t period_ns);
/* The thread's time in the kernel, in steps of the kernel's tick, if CPU timers do not see that time. They do
 * not in a process that uses io_uring. Otherwise zero. */
uint64_t os_thread_hidden_kernel_ns(const os_thread *self);

/* An alarm interrupts its thread once, at a time of system_now_ns, whatever the thread is doing. */
typedef void *alarm_id;
bool alarms_open(const os_thread *self, alarm_id *alarms, int count);
void alarms_close(const alarm_id *alarms, int count);
/* A time of zero cancels it. Needs no lock, and may be called from a signal handler. */
void alarm_set(alarm_id alarm, uint64_t time_ns);

/* Only the sampler thread calls these two. The second is false for a thread that is not blocked. */
os_thread_status os_thread_observe(const os_thread *self);
bool os_thread_blocked_registers(const os_thread *self, cpu_registers *registers);

#endif
