#include "runtime/support/table.h"

#include <stdlib.h>
#include <string.h>

static char *item_at(const table *self, uint32_t position)
{
    return (char *)self->items + (size_t)position * self->item_size;
}

static size_t slot_bytes(const table *self)
{
    return self->key_size ? 2 * (size_t)self->capacity * sizeof *self->slots : 0;
}

static uint32_t *slot_for(const table *self, const void *key)
{
    return table_slot(self, key, self->key_size, self->item_size);
}

static void reindex(table *self)
{
    if (self->slots)
        table_reindex(self, self->key_size, self->item_size);
}

/* A failure leaves the table as it was: only growing can fail, and spare room does no harm. */
static bool resize(table *self, uint32_t capacity)
{
    void *items = realloc(self->items, (size_t)capacity * self->item_size);
    if (items)
        self->items = items;
    else if (capacity > self->capacity)
        return false;
    if (self->key_size) {
        uint32_t *slots = realloc(self->slots, 2 * (size_t)capacity * sizeof *slots);
        if (slots)
            self->slots = slots;
        else if (capacity > self->capacity)
            return false;
    }
    self->capacity = capacity;
    reindex(self);
    return true;
}

uint32_t table_find(const table *self, const void *key)
{
    return self->count ? *slot_for(self, key) : TABLE_NONE;
}

uint32_t table_append(table *self, const void *item)
{
    if (self->count == self->capacity &&
        (self->capacity == TABLE_LAST_CAPACITY ||
         !resize(self, self->capacity ? 2 * self->capacity : TABLE_FIRST_CAPACITY)))
        return TABLE_NONE;
    if (self->key_size)
        *slot_for(self, item) = self->count;
    memcpy(item_at(self, self->count), item, self->item_size);
    return self->count++;
}

uint32_t table_intern(table *self, const void *item)
{
    uint32_t position = table_find(self, item);
    return position == TABLE_NONE ? table_append(self, item) : position;
}

void table_reserve_like(table *self, const table *other)
{
    if (other->capacity > self->capacity)
        resize(self, other->capacity);
}

void table_rewind(table *self)
{
    self->count = 0;
    reindex(self);
}

void table_trim(table *self)
{
    uint32_t capacity = TABLE_FIRST_CAPACITY;
    while (capacity <= self->count)
        capacity *= 2;
    if (capacity < self->capacity)
        resize(self, capacity);
}

void table_clear(table *self)
{
    free(self->items);
    free(self->slots);
    *self = (table){.item_size = self->item_size, .key_size = self->key_size};
}

/* The spare end of a large array is never touched, so it takes no memory. */
size_t table_bytes(const table *self)
{
    return (size_t)self->count * self->item_size + slot_bytes(self);
}
