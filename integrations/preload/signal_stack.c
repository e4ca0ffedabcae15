/* Fortified headers give all the jumps one name. */
#undef _FORTIFY_SOURCE

#include "integrations/preload/signal_stack.h"
#include "integrations/preload/actions.h"
#include "integrations/preload/original.h"
#include "runtime/api/lapse_recorder.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* The program's handlers that ask for an alternate stack run on this one too, unless it has set its own. */
enum { STACK_BYTES = 256 * 1024, GUARD_BYTES = 64 * 1024 };
/* What the sampling handler needs beside the kernel's frame. */
enum { HANDLER_BYTES = 2048 };
/* A smaller stack may have room for the program's handler, and not for the sampler's on top of it. */
enum { AMPLE_BYTES = 64 * 1024 };

static THREAD_LOCAL stack_t ours, programs, in_use;

static bool is_ours(const stack_t *stack)
{
    return ours.ss_sp && stack->ss_sp == ours.ss_sp;
}

/* The kernel ends a thread whose alternate stack cannot hold a signal's frame. */
static void take_over_if_needed(void)
{
    stack_t current;
    if (!ours.ss_sp || original()->sigaltstack(NULL, &current) != 0)
        return;
    if (current.ss_size < (size_t)sysconf(_SC_MINSIGSTKSZ) + HANDLER_BYTES) {
        programs = current;
        original()->sigaltstack(&ours, NULL);
        current = ours;
    }
    in_use = current;
    if (current.ss_size < AMPLE_BYTES)
        actions_spare_alternate_stacks();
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
        const int is_on_it = programs.ss_size ? old->ss_flags & SS_ONSTACK : 0;
        *old = programs;
        old->ss_flags |= is_on_it;
    }
    if (result == 0 && stack)
        take_over_if_needed();
    original()->syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    return result;
}
REPLACE(sigaltstack);

/* ---- Jumps out of a handler, which may leave its mask in force ---- */

static void note_jump(void)
{
    if ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)in_use.ss_sp < in_use.ss_size)
        lapse_recorded_note(LAPSE_RECORDED_JUMPING);
}

/* The first three are one function in the C library. */
#define REPLACE_JUMP(name, jump)                                                                             \
    static _Noreturn void replace_##name(struct __jmp_buf_tag place[1], int value)                           \
    {                                                                                                        \
        note_jump();                                                                                         \
        original()->jump(place, value);                                                                      \
        __builtin_unreachable();                                                                             \
    }                                                                                                        \
    REPLACE(name)

REPLACE_JUMP(longjmp, siglongjmp);
REPLACE_JUMP(_longjmp, siglongjmp);
REPLACE_JUMP(siglongjmp, siglongjmp);
REPLACE_JUMP(__longjmp_chk, __longjmp_chk);
