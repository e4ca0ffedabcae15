/* Loaded into the recorder, this spoils some of what it reads from other processes, as torn and freed memory
 * would. LAPSE_TORN_SEED chooses how, and one read in LAPSE_TORN_PARTS is spoiled. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static unsigned setting(const char *name)
{
    const char *text = getenv(name);
    return text ? (unsigned)strtoul(text, NULL, 10) : 1;
}

static void spoil(unsigned char *bytes, size_t size, uintptr_t address, unsigned *seed)
{
    const uint64_t words[] = {0, UINT64_MAX, address, address + 16, INT32_MAX, (uint64_t)rand_r(seed)};
    const size_t at = (size_t)rand_r(seed) % size;
    if (rand_r(seed) % 2 && size >= sizeof *words)
        memcpy(bytes + (at < size - sizeof *words ? at : size - sizeof *words) / 8 * 8,
               &words[(size_t)rand_r(seed) % (sizeof words / sizeof *words)], sizeof *words);
    else
        bytes[at] ^= 1U << rand_r(seed) % 8;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
ssize_t process_vm_readv(pid_t process, const struct iovec *local, unsigned long local_count,
                         const struct iovec *remote, unsigned long remote_count, unsigned long flags)
{
    static unsigned seed, parts;
    if (!parts) {
        seed = setting("LAPSE_TORN_SEED");
        parts = setting("LAPSE_TORN_PARTS");
    }
    const ssize_t size =
        syscall(SYS_process_vm_readv, process, local, local_count, remote, remote_count, flags);
    if (size > 0 && (size_t)size <= local->iov_len && parts && (unsigned)rand_r(&seed) % parts == 0)
        for (int i = 1 + rand_r(&seed) % 4; i > 0; i--)
            spoil(local->iov_base, (size_t)size, (uintptr_t)remote->iov_base, &seed);
    return size;
}
