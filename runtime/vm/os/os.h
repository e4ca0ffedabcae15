/* What the runtime needs from the operating system beyond common POSIX. The build picks the files. */
#ifndef LAPSE_VM_OS_H
#define LAPSE_VM_OS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

extern const bool os_has_fork;

/* Sleeps unless the word differs from `seen`. It may return early, and does at Ctrl-C.
 * True if an os_wake has counted this sleep. */
bool os_wait_on(_Atomic uint32_t *word, uint32_t seen);
/* Wakes at least `most` of those that sleep on the word, if there are so many, and counts them where
 * the system can. */
long os_wake(_Atomic uint32_t *word, int most);
/* On CLOCK_MONOTONIC. False if it returned early, as it does at Ctrl-C. */
bool os_sleep_until(const struct timespec *until);

/* For debuggers, and for the sampler, which leaves out a thread whose name starts with "lapse ". */
void os_name_own_thread(const char *name);
/* Leaves `name` alone if it fails. */
void os_host_name(char *name, size_t size);
/* The CPUs that the process may use. */
int os_cpu_count(void);
/* Whether other CPUs see a thread's stores in the order in which it made them. */
extern const bool cpu_orders_stores;
/* Whether LLVM prefers vectors of 512 bits on this processor. */
bool prefers_wide_vectors(void);
/* A hint. Huge pages save most of the faults on fresh memory, and the misses in the TLB after that. */
void os_prefer_huge_pages(void *memory, size_t size);
/* The bounds of the executable's static variables. */
void os_static_data(char **start, char **end);

/* Turns the path's separators into slashes. Gives the length of its root, such as "/" or "C:/", or zero. */
size_t os_normalize_path(char *path);

/* ---- For interrupt-unix.c. All but the first may be called from a signal handler. ---- */

/* Readies os_repeat_interrupt. Gives the signal that it sends, or zero on failure. */
int os_prepare_repeats(void);
/* Sends that signal once, after a delay. Zero cancels it. */
void os_repeat_interrupt(long nanoseconds);
bool os_is_repeat(int number, int code);
uintptr_t os_interrupted_pc(const void *signal_context);

#endif
