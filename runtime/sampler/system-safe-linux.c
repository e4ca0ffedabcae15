/* The part of system.h that the sampling handler uses. */
#include "runtime/sampler/hash.h"
#include "runtime/sampler/system.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* Enough for the ELF header, the program headers and the build id, which linkers put first. */
enum { FINGERPRINT_WORDS = 128 };

uint64_t system_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Names the calling thread and not the process, whose first thread may have ended. */
bool system_read(uintptr_t address, void *into, size_t size)
{
    const struct iovec to = {into, size}, from = {(void *)address, size};
    return syscall(SYS_process_vm_readv, gettid(), &to, 1UL, &from, 1UL, 0UL) == (long)size;
}

uint64_t system_image_fingerprint(uintptr_t address)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return 0;
    uintptr_t start = (uintptr_t)found.dlfo_map_start;
    uint64_t header[FINGERPRINT_WORDS], hash = hash_add(start, (uintptr_t)found.dlfo_eh_frame);
    if (system_read(start, header, sizeof header))
        for (int i = 0; i < FINGERPRINT_WORDS; i++)
            hash = hash_add(hash, header[i]);
    return hash | 1;
}
