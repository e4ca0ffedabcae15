/* How a table finds its items, whoever owns its memory: malloc in table.c, or an arena in interner.c.
 * The functions take the sizes as parameters, so that they compile to fast code where those are constants. */
#ifndef LAPSE_SUPPORT_TABLE_INDEX_H
#define LAPSE_SUPPORT_TABLE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define TABLE_NONE UINT32_MAX

enum { TABLE_FIRST_CAPACITY = 16, TABLE_LAST_CAPACITY = 1 << 30 };

/* The key is the first `key_size` bytes of an item: whole 64-bit words with no padding.
 * With a `key_size` of zero the table is only an array, which is shortened by lowering `count`. */
struct table {
    uint32_t item_size, key_size;
    uint32_t count, capacity;
    void *items;
    uint32_t *slots; /* positions or TABLE_NONE, by open addressing; there are twice `capacity` of them */
};

static inline uint64_t table_hash(const void *bytes, size_t size)
{
    uint64_t hash = 0, word;
    for (size_t offset = 0; offset + sizeof word <= size; offset += sizeof word) {
        memcpy(&word, (const char *)bytes + offset, sizeof word);
        hash += word;
        hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash;
}

/* The slot that holds the key's position, or the empty one where it belongs. The capacity must not
 * be zero. */
static inline uint32_t *table_slot(const struct table *self, const void *key, size_t key_size,
                                   size_t item_size)
{
    const uint32_t mask = 2 * self->capacity - 1;
    for (uint32_t hash = (uint32_t)table_hash(key, key_size);; hash++) {
        uint32_t *slot = &self->slots[hash & mask];
        if (*slot == TABLE_NONE || memcmp((const char *)self->items + *slot * item_size, key, key_size) == 0)
            return slot;
    }
}

/* Fills `slots` anew, as is needed once the capacity has changed. */
static inline void table_reindex(struct table *self, size_t key_size, size_t item_size)
{
    const struct table fixed = *self;
    memset(fixed.slots, 0xff, 2 * (size_t)fixed.capacity * sizeof *fixed.slots);
    for (uint32_t position = 0; position < fixed.count; position++)
        *table_slot(&fixed, (const char *)fixed.items + position * item_size, key_size, item_size) = position;
}

#endif
