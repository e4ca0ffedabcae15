#include "runtime/debuginfo/tables.h"

#include <string.h>

typedef struct word_slot {
    uint64_t word;
    uint32_t index;
} word_slot;

static uint64_t scramble(uint64_t word)
{
    word = (word ^ word >> 32) * 0x9e3779b97f4a7c15U;
    return word ^ word >> 29;
}

static word_slot *slot_for(const word_index *table, uint64_t word)
{
    size_t mask = table->capacity - 1;
    size_t position = scramble(word) & mask;
    while (table->slots[position].index != NO_INDEX && table->slots[position].word != word)
        position = (position + 1) & mask;
    return &table->slots[position];
}

uint32_t word_index_find(const word_index *table, uint64_t word)
{
    return table->count ? slot_for(table, word)->index : NO_INDEX;
}

static void grow(region *memory, word_index *table)
{
    word_index larger = {.count = table->count, .capacity = table->capacity ? 2 * table->capacity : 64};
    larger.slots = region_resize(memory, NULL, larger.capacity, sizeof(word_slot));
    memset(larger.slots, 0xff, larger.capacity * sizeof(word_slot));
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].index != NO_INDEX)
            *slot_for(&larger, table->slots[i].word) = table->slots[i];
    region_release(table->slots);
    *table = larger;
}

void word_index_put(region *memory, word_index *table, uint64_t word, uint32_t index)
{
    if (2 * table->count >= table->capacity)
        grow(memory, table);
    word_slot *slot = slot_for(table, word);
    table->count += slot->index == NO_INDEX;
    *slot = (word_slot){word, index};
}

static uint64_t hash_of(const char *bytes, size_t size)
{
    uint64_t hash = size, word = 0;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = scramble(hash + word);
    }
    for (word = 0; size; size--)
        word = word << 8 | (unsigned char)*bytes++;
    return scramble(hash + word);
}

uint32_t interner_add(region *memory, interner *table, const void *bytes, size_t size)
{
    uint64_t hash = hash_of(bytes, size);
    uint32_t first = word_index_find(&table->by_hash, hash);
    for (uint32_t index = first; index != NO_INDEX; index = table->all.items[index].next) {
        const interned *item = &table->all.items[index];
        if (item->size == size && (size == 0 || memcmp(item->bytes, bytes, size) == 0))
            return index;
    }
    interned item = {region_copy(memory, bytes, size), size, first};
    ARRAY_RESERVE(memory, table->all, 1);
    word_index_put(memory, &table->by_hash, hash, (uint32_t)table->all.count);
    return (uint32_t)ARRAY_APPEND(memory, table->all, item);
}

const char *interner_string(region *memory, interner *table, const char *string)
{
    return interner_at(table, interner_add(memory, table, string, strlen(string)));
}
