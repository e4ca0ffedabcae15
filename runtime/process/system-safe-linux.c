/* The part of system.h that the sampling handler uses. */
#include "runtime/support/hash.h"
#include "runtime/support/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* Enough for the ELF header, the program headers and the build id, which linkers put first. */
enum { FINGERPRINT_WORDS = 128 };

SYSTEM_THREAD_LOCAL bool system_is_in_handler;

uint64_t system_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* A write checks its addresses. Not the wrappers, which are cancellation points. */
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

/* Names the calling thread and not the process, whose first thread may have ended. Sandboxes and emulators
 * refuse the call. The handler then goes without, since it must take no descriptor from the program. */
bool system_read(uintptr_t address, void *into, size_t size)
{
    const struct iovec to = {into, size}, from = {(void *)address, size};
    long count = syscall(SYS_process_vm_readv, gettid(), &to, 1UL, &from, 1UL, 0UL);
    if (count < 0 && errno != EFAULT && !system_is_in_handler)
        return read_through_pipe(address, into, size);
    return count == (long)size;
}

uint64_t system_image_fingerprint(uintptr_t address)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return 0;
    uintptr_t start = (uintptr_t)found.dlfo_map_start;
    uint64_t layout =
        hash_add(hash_add(start, (uintptr_t)found.dlfo_map_end), (uintptr_t)found.dlfo_eh_frame);
    layout = (layout | 1) * (SYSTEM_CONTENT_BITS + 1);
    uint64_t header[FINGERPRINT_WORDS], content = start;
    if (!system_read(start, header, sizeof header))
        return layout;
    for (int i = 0; i < FINGERPRINT_WORDS; i++)
        content = hash_add(content, header[i]);
    return layout | (content & SYSTEM_CONTENT_BITS) | 1;
}

/* The loader appends to its list, and may free an entry at any moment. One that is half loaded cannot be
 * found yet. */
uintptr_t system_next_image(uintptr_t address)
{
    struct dl_find_object found;
    struct link_map map = {.l_next = _r_debug.r_map};
    if (_dl_find_object((void *)address, &found) == 0 &&
        !system_read((uintptr_t)found.dlfo_link_map, &map, sizeof map))
        return 0;
    const struct link_map *next = map.l_next;
    bool is_loaded = next && system_read((uintptr_t)next, &map, sizeof map) &&
                     _dl_find_object(map.l_ld, &found) == 0 && found.dlfo_link_map == next;
    return is_loaded ? (uintptr_t)map.l_ld : 0;
}
