#include "runtime/vm/table.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    uint64_t hash;
    void *_Atomic item; /* stored last */
} Slot;

/* Open addressing. A table that grows is replaced whole, and readers keep the old one alive. */
typedef struct TableSlots {
    size_t mask, used;
    Slot slots[];
} TableSlots;

static char removed;

void *table_find(const Table *table, uint64_t hash, TableMatch *matches, const void *key)
{
    const TableSlots *slots = table->slots;
    if (!slots)
        return NULL;
    for (size_t i = hash & slots->mask;; i = (i + 1) & slots->mask) {
        void *item = slots->slots[i].item;
        if (!item || (item != &removed && slots->slots[i].hash == hash && matches(item, key)))
            return item;
    }
}

static void place(TableSlots *slots, uint64_t hash, void *item)
{
    size_t i = hash & slots->mask;
    while (slots->slots[i].item)
        i = (i + 1) & slots->mask;
    slots->slots[i].hash = hash;
    atomic_store_explicit(&slots->slots[i].item, item, memory_order_release);
    slots->used++;
}

static TableSlots *rebuilt(const Table *table)
{
    size_t live = 0, size = 8;
    for (size_t cursor = 0; table_next(table, &cursor);)
        live++;
    while (size < 3 * live)
        size *= 2;
    TableSlots *slots = heap_allocate(sizeof *slots + size * sizeof(Slot));
    slots->mask = size - 1;
    void *item;
    for (size_t cursor = 0; (item = table_next(table, &cursor));)
        place(slots, table->slots->slots[cursor - 1].hash, item);
    return slots;
}

void table_add(Table *table, uint64_t hash, void *item)
{
    const TableSlots *slots = table->slots;
    if (!slots || 2 * slots->used > slots->mask)
        table->slots = rebuilt(table);
    place(table->slots, hash, item);
}

void table_remove(Table *table, uint64_t hash, const void *item)
{
    TableSlots *slots = table->slots;
    if (!slots)
        return;
    for (size_t i = hash & slots->mask; slots->slots[i].item; i = (i + 1) & slots->mask)
        if (slots->slots[i].item == item)
            slots->slots[i].item = &removed;
}

void *table_next(const Table *table, size_t *cursor)
{
    const TableSlots *slots = table->slots;
    while (slots && *cursor <= slots->mask) {
        void *item = slots->slots[(*cursor)++].item;
        if (item && item != &removed)
            return item;
    }
    return NULL;
}

uint64_t hash_bytes(const void *bytes, size_t length)
{
    const unsigned char *next = bytes;
    uint64_t hash = length, word;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 0; length; length--)
        word = word << 8 | *next++;
    return hash_mix(hash_mix(hash, word), 0);
}
