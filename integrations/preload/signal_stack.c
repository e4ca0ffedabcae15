#include "integrations/preload/signal_stack.h"
#include "integrations/preload/original.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* The program's handlers that ask for an alternate stack run on this one too, unless it has set its own. */
enum { STACK_BYTES = 256 * 1024, GUARD_BYTES = 64 * 1024 };
/* What the sampling handler needs beside the kernel's frame. */
enum { HANDLER_BYTES = 2048 };

static THREAD_LOCAL stack_t ours, programs;

static bool is_ours(const stack_t *stack)
{
    return ours.ss_sp && stack->ss_sp == ours.ss_sp;
}

/* The kernel ends a thread whose alternate stack cannot hold a signal's frame. */
static void take_over_if_needed(void)
{
    stack_t current;
    if (!ours.ss_sp || original()->sigaltstack(NULL, &current) != 0 || is_ours(&current) ||
        current.ss_size >= (size_t)sysconf(_SC_MINSIGSTKSZ) + HANDLER_BYTES)
        return;
    programs = current;
    original()->sigaltstack(&ours, NULL);
}

void signal_stack_open(void)
{
    char *memory = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return;
    mprotect(memory, GUARD_BYTES, PROT_NONE);
    ours = (stack_t){.ss_sp = memory + GUARD_BYTES, .ss_size = STACK_BYTES};
    take_over_if_needed();
}

void signal_stack_close(void)
{
    stack_t current;
    if (!ours.ss_sp || original()->sigaltstack(NULL, &current) != 0 ||
        (is_ours(&current) && original()->sigaltstack(&programs, NULL) != 0))
        return;
    munmap((char *)ours.ss_sp - GUARD_BYTES, GUARD_BYTES + STACK_BYTES);
    ours.ss_sp = NULL;
}

/* No signal may come while a stack that is too small is the thread's. */
static int replace_sigaltstack(const stack_t *stack, stack_t *old)
{
    const uint64_t all = UINT64_MAX;
    uint64_t mask;
    original()->syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    int result = original()->sigaltstack(stack, old);
    if (result == 0 && old && is_ours(old)) {
        const int in_use = programs.ss_size ? old->ss_flags & SS_ONSTACK : 0;
        *old = programs;
        old->ss_flags |= in_use;
    }
    if (result == 0 && stack)
        take_over_if_needed();
    original()->syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    return result;
}
REPLACE(sigaltstack);
