/* The memory and the threads of our own process, as each operating system provides them. */
#ifndef LAPSE_SUPPORT_SYSTEM_H
#define LAPSE_SUPPORT_SYSTEM_H

#include "runtime/support/range.h"

/* In a library that was loaded by dlopen, the other models may allocate when a thread first uses one. */
#define SYSTEM_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Turns sanitizers off in a function that reads other functions' frames, which may be changing. */
#define SYSTEM_READS_FRAMES __attribute__((no_sanitize("address", "thread")))

/* ---- May be called from a signal handler; errno may change ---- */

/* This avoids memcpy, because sanitizers check that however its caller was compiled. */
SYSTEM_READS_FRAMES static inline void system_copy_frames(void *copy, uintptr_t from, size_t size)
{
    typedef char __attribute__((vector_size(16), may_alias, aligned(1))) block;
    size_t done = 0;
    for (; size - done >= sizeof(block); done += sizeof(block))
        *(block *)((char *)copy + done) = *(const volatile block *)(from + done);
    for (; done < size; done++)
        ((char *)copy)[done] = *(const volatile char *)(from + done);
}

/* Reads memory that may not be mapped, or may be unmapped meanwhile. It costs a system call. */
bool system_read(uintptr_t address, void *into, size_t size);
/* On Linux, the sampling handler sets this while it runs. Where a sandbox refuses process_vm_readv,
 * system_read then fails, since its other way to read would take descriptors from the program. */
extern SYSTEM_THREAD_LOCAL bool system_is_in_handler;

/* ---- Not for the sampling handler ---- */

/* Zeroed pages that take no memory until they are touched, or null. */
void *system_map(size_t size);
void system_unmap(void *memory, size_t size);
/* The calling thread's stack. */
bool system_stack_range(address_range *stack);
void system_yield(void);
void system_sleep(uint64_t nanoseconds);

#endif
