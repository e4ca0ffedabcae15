/* A hash set of pointers. Any thread may search it at any time; one that changes it holds the
 * runtime lock. A search that races with a change may miss, so repeat it under the lock. */
#ifndef LAPSE_VM_TABLE_H
#define LAPSE_VM_TABLE_H

#include "runtime/vm/heap.h"

typedef struct {
    struct TableSlots *_Atomic slots;
} Table;

typedef bool TableMatch(const void *item, const void *key);

void *table_find(const Table *table, uint64_t hash, TableMatch *matches, const void *key);
void table_add(Table *table, uint64_t hash, void *item);
void table_remove(Table *table, uint64_t hash, const void *item);
/* Start `cursor` at zero. Gives null after the last item. */
void *table_next(const Table *table, size_t *cursor);

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

static inline uint64_t hash_address(const void *address)
{
    return hash_mix(0, (uintptr_t)address);
}

uint64_t hash_bytes(const void *bytes, size_t length);

#endif
