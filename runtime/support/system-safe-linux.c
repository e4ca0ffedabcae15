/* The parts of system.h and clock.h that the sampling handler uses. */
#include "runtime/support/clock.h"
#include "runtime/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

SYSTEM_THREAD_LOCAL bool system_is_in_handler;

uint64_t system_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* A write to a pipe fails if its bytes are not mapped. The C library's wrappers could cancel the thread. */
static bool read_through_pipe(uintptr_t address, void *into, size_t size)
{
    int ends[2];
    if (syscall(SYS_pipe2, ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    bool whole = syscall(SYS_write, ends[1], address, size) == (long)size &&
                 syscall(SYS_read, ends[0], into, size) == (long)size;
    syscall(SYS_close, ends[0]);
    syscall(SYS_close, ends[1]);
    return whole;
}

/* It passes the thread's id, because the process's id stops working once its first thread has ended.
 * Some sandboxes and emulators refuse process_vm_readv. */
bool system_read(uintptr_t address, void *into, size_t size)
{
    const struct iovec to = {into, size}, from = {(void *)address, size};
    long count = syscall(SYS_process_vm_readv, gettid(), &to, 1UL, &from, 1UL, 0UL);
    if (count < 0 && errno != EFAULT && !system_is_in_handler)
        return read_through_pipe(address, into, size);
    return count == (long)size;
}
