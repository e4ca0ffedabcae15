/* The two hash tables of the reading half. A zeroed table is empty, and a region owns its memory. */
#ifndef LAPSE_DEBUGINFO_TABLES_H
#define LAPSE_DEBUGINFO_TABLES_H

#include "runtime/debuginfo/region.h"

#include <stdint.h>

#define NO_INDEX UINT32_MAX

/* Maps words to indexes. */
typedef struct {
    struct word_slot *slots;
    size_t count, capacity;
} word_index;

/* NO_INDEX for a word that is absent. */
uint32_t word_index_find(const word_index *table, uint64_t word);
void word_index_put(region *memory, word_index *table, uint64_t word, uint32_t index);

typedef struct {
    const void *bytes; /* followed by a zero byte; they never move */
    size_t size;
    uint32_t next; /* the earlier item with the same hash */
} interned;

/* Numbers distinct runs of bytes from zero, in the order in which they first come. */
typedef struct {
    ARRAY_OF(interned) all;
    word_index by_hash;
} interner;

uint32_t interner_add(region *memory, interner *table, const void *bytes, size_t size);
/* The one copy of a string. */
const char *interner_string(region *memory, interner *table, const char *string);

static inline const void *interner_at(const interner *table, uint32_t index)
{
    return table->all.items[index].bytes;
}

#endif
