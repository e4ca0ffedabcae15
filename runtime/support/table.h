/* A growing array whose items can also be found by a key. Items keep their positions. */
#ifndef LAPSE_SAMPLER_TABLE_H
#define LAPSE_SAMPLER_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TABLE_NONE UINT32_MAX

/* The key is the first `key_size` bytes of an item: whole 64-bit words with no padding.
 * With a `key_size` of zero the table is only an array, which is shortened by lowering `count`. */
typedef struct {
    uint32_t item_size, key_size;
    uint32_t count, capacity;
    void *items;
    uint32_t *slots; /* open addressing; twice the capacity */
} table;

#define TABLE_OF(type, key_bytes)                                                                            \
    {                                                                                                        \
        .item_size = sizeof(type), .key_size = (key_bytes)                                                   \
    }

uint32_t table_find(const table *self, const void *key);
/* Returns the new item's position, or TABLE_NONE if memory ran out. Its key must be new. */
uint32_t table_append(table *self, const void *item);
/* Finds the item with this one's key, or else appends this one. */
uint32_t table_intern(table *self, const void *item);

/* Forgets every item but leaves its bytes, so that a caller can filter in place by appending them again. */
void table_rewind(table *self);
/* Gives back the room that is not in use. */
void table_trim(table *self);
void table_clear(table *self);
size_t table_bytes(const table *self);

#endif
