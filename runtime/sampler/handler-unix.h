/* What signals-unix.c shares with the handler, which has a file of its own so that a test can check what it
 * calls. */
#ifndef LAPSE_SAMPLER_HANDLER_UNIX_H
#define LAPSE_SAMPLER_HANDLER_UNIX_H

#include "runtime/sampler/signals.h"

#include <signal.h>

/* Each signal of the sampler's carries the address of its cause's element. */
extern char handler_causes[INTERRUPT_STRAY];

/* The CPU on which the handler last ran, or -1. */
extern _Atomic int handler_last_cpu;

/* Set for good. See io-uring.h. */
extern _Atomic bool handler_saw_io_uring;

/* The futex on which the sampler thread sleeps. */
extern _Atomic uint32_t sampler_thread_is_woken;

void handler_on_signal(int number, siginfo_t *info, void *context);

#endif
