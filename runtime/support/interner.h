/* Two uses of table.h for code that allocates from an arena. A zeroed one is empty. */
#ifndef LAPSE_SUPPORT_INTERNER_H
#define LAPSE_SUPPORT_INTERNER_H

#include "runtime/support/arena.h"
#include "runtime/support/table-index.h"

#include <stdint.h>

#define NO_INDEX TABLE_NONE

/* Maps words to indexes. */
typedef struct {
    struct table pairs;
} word_index;

/* NO_INDEX for a word that is absent. */
uint32_t word_index_find(const word_index *self, uint64_t word);
void word_index_put(arena *memory, word_index *self, uint64_t word, uint32_t index);
/* Gives its memory back before the arena does, and leaves it empty. */
void word_index_release(word_index *self);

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

uint32_t interner_add(arena *memory, interner *self, const void *bytes, size_t size);
/* The one copy of a string. */
const char *interner_string(arena *memory, interner *self, const char *string);

static inline const void *interner_at(const interner *self, uint32_t index)
{
    return self->all.items[index].bytes;
}

#endif
