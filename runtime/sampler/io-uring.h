/* A CPU timer whose tick lands in the kernel normally fires as the system call returns, and so interrupts
 * nothing. io_uring_enter is the exception: it runs the kernel's pending work before it waits, and then sees
 * the signal. The signal handler watches for that. One file for each CPU implements this. */
#ifndef LAPSE_SAMPLER_IO_URING_H
#define LAPSE_SAMPLER_IO_URING_H

#include <stdbool.h>

/* Returns whether a CPU timer's signal has landed at the end of an io_uring_enter that waits. If the call has
 * failed only because of that signal, it is made again where the CPU allows. `context` is the handler's
 * ucontext_t. */
bool io_uring_undo_interruption(void *context);

#endif
