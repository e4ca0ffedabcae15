/* The call's result has overwritten its number, so it is known by its arguments. */
#include "runtime/sampler/io-uring.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* The flags of io_uring_enter. A registered ring is named by a small index in place of a descriptor. */
enum { WAITS = 1, RING_IS_REGISTERED = 16, ALL_FLAGS = 255, REGISTERED_RINGS = 16 };
enum { SYSCALL_BYTES = 2 };

static bool is_ring(uint32_t descriptor)
{
    static const char directory[] = "/proc/thread-self/fd/", ring[] = "anon_inode:[io_uring]";
    char path[sizeof directory + sizeof "4294967295"], target[sizeof ring], *start = path + sizeof path;
    *--start = '\0';
    do
        *--start = (char)('0' + descriptor % 10);
    while (descriptor /= 10);
    start -= sizeof directory - 1;
    __builtin_memcpy(start, directory, sizeof directory - 1);
    return syscall(SYS_readlinkat, AT_FDCWD, start, target, sizeof target) == sizeof ring - 1 &&
           __builtin_memcmp(target, ring, sizeof ring - 1) == 0;
}

/* The handler masks every signal, so one of the program's that also interrupted the call is still pending. */
static bool another_signal_is_due(const ucontext_t *context)
{
    uint64_t pending = 0, masked;
    __builtin_memcpy(&masked, &context->uc_sigmask, sizeof masked);
    syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending & ~masked;
}

bool io_uring_undo_interruption(void *context)
{
    greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint32_t ring = (uint32_t)saved[REG_RDI], flags = (uint32_t)saved[REG_R10];
    /* `syscall` leaves its return address in rcx. */
    if (saved[REG_RCX] != saved[REG_RIP] || !(flags & WAITS) || flags > ALL_FLAGS)
        return false;
    const bool was_interrupted = saved[REG_RAX] == -EINTR && !another_signal_is_due(context);
    /* A registered ring cannot be looked up, and a call that only resembles io_uring_enter must not become
     * one. */
    if (!is_ring(ring))
        return was_interrupted && flags & RING_IS_REGISTERED && ring < REGISTERED_RINGS;
    if (was_interrupted) {
        saved[REG_RAX] = SYS_io_uring_enter;
        saved[REG_RIP] -= SYSCALL_BYTES;
    }
    return true;
}
