/* signals.h for the systems on which the sampler suspends a thread, walks its stack and resumes it.
 * suspend.c has the protocol, and a signals-*.c gives it these calls.
 *
 * A suspended thread may hold any lock, the allocator's and the loader's included. So nothing runs between
 * native_thread_suspend and native_thread_resume but a source's on_interrupt, and calls that
 * the system serves without a lock. */
#ifndef LAPSE_SAMPLER_SUSPEND_H
#define LAPSE_SAMPLER_SUSPEND_H

#include "runtime/sampler/signals.h"

/* The system's name for a thread. Zero is none. */
typedef uintptr_t native_thread;

/* For the calling thread. Zero, with errno, on failure. */
native_thread native_thread_open(void);
void native_thread_close(native_thread thread);

/* Returns once the thread has stopped. It may raise `stack_floor` to the lowest address that another thread
 * can safely read. If this fails, the thread goes on running. */
bool native_thread_suspend(native_thread thread, cpu_registers *registers, uintptr_t *stack_floor);
void native_thread_resume(native_thread thread);

/* May lag by up to COARSE_CLOCK_LAG_NS. */
uint64_t native_thread_cpu_ns(native_thread thread);
os_thread_status native_thread_status(native_thread thread);

/* Starts a thread that takes no signal and never ends. False, with errno, if it cannot. */
bool helper_thread_start(void *(*run)(void *unused));
/* Only the sampler thread calls this, always with a deadline. It may return early. */
void precise_sleep_until(uint64_t deadline_ns);

#endif
