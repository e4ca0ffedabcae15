/* The library's one hash table. It is an array of items in the order in which they were added, with an index
 * that finds an item's position by its key. It takes no lock. */
#ifndef LAPSE_SUPPORT_TABLE_H
#define LAPSE_SUPPORT_TABLE_H

#include "runtime/support/table-index.h"

typedef struct table table;

#define TABLE_OF(type, key_bytes)                                                                            \
    {                                                                                                        \
        .item_size = sizeof(type), .key_size = (key_bytes)                                                   \
    }

uint32_t table_find(const table *self, const void *key);
/* Returns the new item's position, or TABLE_NONE if memory ran out. Its key must be new. */
uint32_t table_append(table *self, const void *item);
/* Finds the item with this one's key, or else appends this one. */
uint32_t table_intern(table *self, const void *item);

/* Makes room for as many items as another table has room for, if it can. */
void table_reserve_like(table *self, const table *other);
/* Forgets every item but leaves its bytes, so that a caller can filter in place by appending them again. */
void table_rewind(table *self);
/* Gives back the room that is not in use. */
void table_trim(table *self);
void table_clear(table *self);
size_t table_bytes(const table *self);

#endif
