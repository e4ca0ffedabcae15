/* The bytes in which samples go from one process to another that has the same build of the library.
 * After the header come the owners, the threads' names, the stacks and the samples. Text is a 64-bit size
 * and then that many bytes, of which the last is zero. Nothing is aligned. */
#ifndef LAPSE_SAMPLER_TRANSFER_H
#define LAPSE_SAMPLER_TRANSFER_H

#include "runtime/sampler/lapse.h"

#define TRANSFER_MAGIC (UINT64_C(0x6c61707365010000) + sizeof(transfer_header) + sizeof(lapse_sample))

typedef struct {
    uint64_t magic, until_ns, interval_ns;
    uint64_t owner_count, name_count, stack_count, sample_count;
    lapse_stats stats;
} transfer_header;

typedef enum { OWNER_FILE, OWNER_SYSTEM_IMAGE, OWNER_FUNCTION, OWNER_LIBRARY_FUNCTION } transfer_owner_kind;

/* What an entry's `owner` stands for. It is followed by two texts: a file, and a function's name. */
typedef struct {
    uint64_t key, kind, bias;
} transfer_owner;

static inline uint64_t transfer_key_of(const lapse_entry *entry)
{
    return (uint64_t)entry->owner << 1 | (entry->kind == LAPSE_ENTRY_MARKER);
}

/* It is followed by its entries. */
typedef struct {
    uint32_t length, end;
} transfer_stack;

#endif
