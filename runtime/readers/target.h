/* Reads the memory of a process that is running. What comes back may be torn, freed or hostile, so each
 * reader bounds its loops and checks what it has read. */
#ifndef LAPSE_READERS_TARGET_H
#define LAPSE_READERS_TARGET_H

#include "runtime/process/other-process.h"

static inline bool target_read(const other_process *process, uintptr_t address, void *into, size_t size)
{
    return address && process->base.read_memory(&process->base, address, into, size);
}

/* A little-endian number of up to eight bytes. Zero if it cannot be read. */
static inline uint64_t target_number(const other_process *process, uintptr_t address, size_t size)
{
    uint64_t number = 0;
    return size <= sizeof number && target_read(process, address, &number, size) ? number : 0;
}

static inline uintptr_t target_word(const other_process *process, uintptr_t address)
{
    return target_number(process, address, sizeof address);
}

/* A word in bytes that were read already. Zero if it lies outside them. */
static inline uintptr_t word_in(const void *bytes, size_t size, size_t offset)
{
    uintptr_t word = 0;
    if (range_holds((address_range){0, size}, offset, sizeof word))
        memcpy(&word, (const char *)bytes + offset, sizeof word);
    return word;
}

#endif
