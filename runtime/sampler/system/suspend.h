/* signals.h for the systems on which the sampler suspends a thread, walks its stack and resumes it.
 * suspend.c has the protocol, and a signals-*.c gives it these calls.
 *
 * A suspended thread may hold any lock, the allocator's and the loader's included. So nothing runs between
 * victim_suspend and victim_resume but capture.h, and calls that the system serves without a lock. */
#ifndef LAPSE_SAMPLER_SUSPEND_H
#define LAPSE_SAMPLER_SUSPEND_H

#include "runtime/sampler/signals.h"

/* The system's name for a thread. Zero is none. */
typedef uintptr_t victim;

/* For the calling thread. Zero, with errno, on failure. */
victim victim_open(void);
void victim_close(victim thread);

/* Returns once the thread has stopped. It may raise `stack_floor` to the lowest address that another thread
 * can safely read. If this fails, the thread goes on running. */
bool victim_suspend(victim thread, cpu_registers *registers, uintptr_t *stack_floor);
void victim_resume(victim thread);

/* May lag by up to COARSE_CLOCK_LAG_NS. */
uint64_t victim_cpu_ns(victim thread);
target_status victim_status(victim thread);

/* Starts a thread that takes no signal and never ends. False, with errno, if it cannot. */
bool alarm_thread_start(void *(*run)(void *unused));
/* Only the sampler thread calls this, always with a deadline. It may return early. */
void alarm_wait_until(uint64_t deadline_ns);

#endif
