/* Linked into every program that runs under qemu-user, to make up for what the emulator lacks. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

long __real_syscall(long number, ...);
long __wrap_syscall(long number, ...);

/* qemu has no process_vm_readv. The kernel checks the addresses of a write to a pipe just as well. */
static long read_through_pipe(const struct iovec *to, const struct iovec *from)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return -1;
    bool written = write(ends[1], from->iov_base, from->iov_len) > 0;
    long count = written ? read(ends[0], to->iov_base, to->iov_len) : -1;
    close(ends[0]);
    close(ends[1]);
    return count;
}

long __wrap_syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_process_vm_readv)
        return read_through_pipe((const struct iovec *)words[1], (const struct iovec *)words[3]);
    return __real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
