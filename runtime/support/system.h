/* The little that the shared code needs from the operating system, apart from signals.h. */
#ifndef LAPSE_SAMPLER_SYSTEM_H
#define LAPSE_SAMPLER_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The other models may allocate at a thread's first use, in a library loaded by dlopen. */
#define SYSTEM_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* For code that reads other functions' frames, perhaps while they change. Its caller checks the result. */
#define SYSTEM_READS_FRAMES __attribute__((no_sanitize("address", "thread")))

typedef struct {
    uintptr_t low, high; /* high is not included */
} address_range;

static inline bool range_holds(address_range range, uintptr_t address, size_t size)
{
    return address >= range.low && address < range.high && size <= range.high - address;
}

/* For the searches of the C library, given items that start with a range. Those that overlap are equal. */
static inline int range_compare(const void *left, const void *right)
{
    const address_range *a = left, *b = right;
    return (a->low >= b->high) - (b->low >= a->high);
}

/* Not memcpy, which sanitizers check however its caller was compiled. */
SYSTEM_READS_FRAMES static inline void system_copy_frames(void *copy, uintptr_t from, size_t size)
{
    typedef char __attribute__((vector_size(16), may_alias, aligned(1))) block;
    size_t done = 0;
    for (; size - done >= sizeof(block); done += sizeof(block))
        *(block *)((char *)copy + done) = *(const volatile block *)(from + done);
    for (; done < size; done++)
        ((char *)copy)[done] = *(const volatile char *)(from + done);
}

/* ---- May be called from a signal handler; errno may change ---- */

/* Whether the calling thread is in the sampling handler, which sets it. Only Linux has it. */
extern SYSTEM_THREAD_LOCAL bool system_is_in_handler;

uint64_t system_now_ns(void);
uint64_t system_own_cpu_ns(void);
/* Reads memory that may not be mapped, or may be unmapped meanwhile. It costs a system call. In a sandbox
 * it may fail for the sampling handler alone. */
bool system_read(uintptr_t address, void *into, size_t size);
/* Tells apart the images that are loaded at an address at different times. Zero where there is none.
 * The bits of SYSTEM_CONTENT_BITS are zero if the image could not be read. */
uint64_t system_image_fingerprint(uintptr_t address);
#define SYSTEM_CONTENT_BITS UINT64_C(0xffffffff)
/* An address in the image that was loaded next after the one at an address, or zero after the last.
 * From an address in no image it gives the first. Images that stay for good may be left out. */
uintptr_t system_next_image(uintptr_t address);

/* ---- Not for the sampling handler ---- */

/* Zeroed pages that take no memory until they are touched, or null. */
void *system_map(size_t size);
void system_unmap(void *memory, size_t size);
/* The calling thread's stack. */
bool system_stack_range(address_range *stack);
void system_yield(void);
void system_sleep(uint64_t nanoseconds);

#endif
