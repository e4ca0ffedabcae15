#include "runtime/process/images-announced.h"
#include "runtime/support/hash.h"

#include <stdatomic.h>

/* Frames in libraries past this number have no name, and cut their stacks. */
enum { LIBRARY_LIMIT = 4096 };

/* A writer holds `is_writing`. It fills a slot whose load number is zero, and publishes it by storing a new
 * number. A reader takes no lock, and trusts what it read between two loads of the same number. */
typedef struct {
    _Atomic uint64_t load_number, fingerprint;
    _Atomic uintptr_t low, high;
} slot;

typedef struct {
    uint64_t load_number, fingerprint;
    address_range extent;
} library;

static slot slots[LIBRARY_LIMIT];
static announced_path paths[LIBRARY_LIMIT];
static atomic_size_t slots_used;
static atomic_flag is_writing = ATOMIC_FLAG_INIT;
/* The fingerprint of the pinned library. A reader stores it and then looks for the library; the loader clears
 * the library's slot and then looks here. So at least one of them sees the other. */
static _Atomic uint64_t pinned;

static bool read_slot(size_t index, library *found)
{
    found->load_number = slots[index].load_number;
    found->fingerprint = slots[index].fingerprint;
    found->extent = (address_range){slots[index].low, slots[index].high};
    return found->load_number && found->load_number == slots[index].load_number;
}

/* Returns the index of its slot, or LIBRARY_LIMIT and a library of zeros. */
static size_t find_library(uintptr_t address, library *found)
{
    for (size_t i = 0, count = slots_used; i < count; i++)
        if (read_slot(i, found) && range_holds(found->extent, address, 1))
            return i;
    found->load_number = found->fingerprint = 0;
    return LIBRARY_LIMIT;
}

uint64_t images_fingerprint(uintptr_t address)
{
    library found;
    find_library(address, &found);
    return found.fingerprint;
}

uintptr_t images_next(uintptr_t address)
{
    library previous, candidate;
    uint64_t least = UINT64_MAX;
    uintptr_t next = 0;
    find_library(address, &previous);
    for (size_t i = 0, count = slots_used; i < count; i++)
        if (read_slot(i, &candidate) && candidate.load_number > previous.load_number &&
            candidate.load_number < least) {
            least = candidate.load_number;
            next = candidate.extent.low;
        }
    return next;
}

static void add_library(address_range extent, uint64_t fingerprint, const char *path, size_t path_size)
{
    static uint64_t loads;
    size_t index = 0;
    while (index < slots_used && slots[index].load_number)
        index++;
    if (index == LIBRARY_LIMIT)
        return;
    /* The volatile keeps the compiler from turning this loop into a call to memcpy. */
    paths[index].size = path_size < ANNOUNCED_PATH_BYTES ? path_size : ANNOUNCED_PATH_BYTES;
    for (size_t i = 0; i < paths[index].size; i++)
        ((volatile char *)paths[index].bytes)[i] = path[i];
    slots[index].fingerprint = fingerprint;
    slots[index].low = extent.low;
    slots[index].high = extent.high;
    slots[index].load_number = ++loads;
    if (index == slots_used)
        slots_used++;
}

uint64_t images_note_loaded(address_range extent, uint64_t build, const void *path, size_t path_size)
{
    uint64_t fingerprint = hash_add(extent.low, build) | 1;
    for (size_t i = 0; i < path_size; i++)
        fingerprint = hash_add(fingerprint, ((const uint8_t *)path)[i]) | 1;
    while (atomic_flag_test_and_set(&is_writing))
        continue;
    if (!images_fingerprint(extent.low))
        add_library(extent, fingerprint, path, path_size);
    atomic_flag_clear(&is_writing);
    return fingerprint;
}

/* It can only spin. A pin lasts for the reading of one rule, and its holder never waits for the loader. */
void images_note_unloaded(uintptr_t start)
{
    library found;
    while (atomic_flag_test_and_set(&is_writing))
        continue;
    const size_t index = find_library(start, &found);
    if (index < LIBRARY_LIMIT)
        slots[index].load_number = 0;
    while (found.fingerprint && pinned == found.fingerprint)
        continue;
    atomic_flag_clear(&is_writing);
}

const announced_path *images_pin(uintptr_t address, uint64_t fingerprint, address_range *extent)
{
    library found;
    pinned = fingerprint;
    const size_t index = find_library(address, &found);
    if (index == LIBRARY_LIMIT || found.fingerprint != fingerprint) {
        images_unpin();
        return NULL;
    }
    *extent = found.extent;
    return &paths[index];
}

void images_unpin(void)
{
    pinned = 0;
}
