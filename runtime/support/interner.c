#include "runtime/support/interner.h"

#include <string.h>

/* Packed, since these tables can be large. */
typedef struct __attribute__((packed, aligned(4))) {
    uint64_t word;
    uint32_t index;
} pair;

uint32_t word_index_find(const word_index *self, uint64_t word)
{
    const struct table *pairs = &self->pairs;
    const uint32_t position =
        pairs->count ? *table_slot(pairs, &word, sizeof word, sizeof(pair)) : TABLE_NONE;
    return position == TABLE_NONE ? NO_INDEX : ((const pair *)pairs->items)[position].index;
}

/* The capacity changes last, so that the table is still whole if the arena runs out of memory. */
__attribute__((noinline)) static void grow(arena *memory, struct table *pairs)
{
    if (pairs->capacity == TABLE_LAST_CAPACITY)
        longjmp(memory->failure, 1);
    const uint32_t capacity = 2 * (pairs->capacity ? pairs->capacity : TABLE_FIRST_CAPACITY);
    pairs->items = arena_resize(memory, pairs->items, capacity, sizeof(pair));
    uint32_t *slots = arena_resize(memory, NULL, 2 * (size_t)capacity, sizeof *slots);
    arena_release(pairs->slots);
    pairs->slots = slots;
    pairs->capacity = capacity;
    table_reindex(pairs, sizeof(uint64_t), sizeof(pair));
}

/* The word's pair, which is added with NO_INDEX if it is new. */
static inline pair *pair_of(arena *memory, struct table *pairs, uint64_t word)
{
    if (pairs->count == pairs->capacity)
        grow(memory, pairs);
    uint32_t *slot = table_slot(pairs, &word, sizeof word, sizeof(pair));
    if (*slot == TABLE_NONE) {
        *slot = pairs->count++;
        ((pair *)pairs->items)[*slot] = (pair){word, NO_INDEX};
    }
    return (pair *)pairs->items + *slot;
}

void word_index_put(arena *memory, word_index *self, uint64_t word, uint32_t index)
{
    pair_of(memory, &self->pairs, word)->index = index;
}

void word_index_release(word_index *self)
{
    arena_release(self->pairs.items);
    arena_release(self->pairs.slots);
    *self = (word_index){0};
}

/* The table scrambles its keys, so the last few bytes need only be added. */
static uint64_t hash_of(const char *bytes, size_t size)
{
    uint64_t rest = size;
    for (size_t at = size - size % sizeof rest; at < size; at++)
        rest = rest << 8 | (unsigned char)bytes[at];
    return table_hash(bytes, size) + rest;
}

uint32_t interner_add(arena *memory, interner *self, const void *bytes, size_t size)
{
    pair *latest = pair_of(memory, &self->by_hash.pairs, hash_of(bytes, size));
    for (uint32_t index = latest->index; index != NO_INDEX; index = self->all.items[index].next) {
        const interned *item = &self->all.items[index];
        if (item->size == size && (size == 0 || memcmp(item->bytes, bytes, size) == 0))
            return index;
    }
    interned item = {arena_copy(memory, bytes, size), size, latest->index};
    latest->index = (uint32_t)ARRAY_APPEND(memory, self->all, item);
    return latest->index;
}

const char *interner_string(arena *memory, interner *self, const char *string)
{
    return interner_at(self, interner_add(memory, self, string, strlen(string)));
}
