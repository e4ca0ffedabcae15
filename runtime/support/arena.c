#include "runtime/support/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 64 * 1024, ALIGNMENT = 8, SMALLEST_CAPACITY = 16 };

typedef struct arena_block {
    struct arena_block *next, **link; /* `link` is the pointer that points to this block */
} arena_block;

static size_t checked_size(arena *memory, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        longjmp(memory->failure, 1);
    return bytes;
}

void *arena_resize(arena *memory, void *items, size_t count, size_t size)
{
    arena_block *old = items ? (arena_block *)items - 1 : NULL;
    arena_block *block = realloc(old, sizeof *block + checked_size(memory, count, size));
    if (!block)
        longjmp(memory->failure, 1);
    if (!items)
        *block = (arena_block){memory->blocks, &memory->blocks};
    *block->link = block;
    if (block->next)
        block->next->link = &block->next;
    return block + 1;
}

void *arena_reserve(arena *memory, void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t larger = *capacity < SMALLEST_CAPACITY ? SMALLEST_CAPACITY : 2 * *capacity;
    if (larger < needed)
        larger = needed;
    items = arena_resize(memory, items, larger, size);
    *capacity = larger;
    return items;
}

void *arena_zeroed(arena *memory, size_t count, size_t size)
{
    return memset(arena_resize(memory, NULL, count, size), 0, count * size);
}

static void *take(arena *memory, size_t bytes)
{
    bytes = (bytes / ALIGNMENT + 1) * ALIGNMENT;
    if (bytes > CHUNK_SIZE / 4)
        return arena_resize(memory, NULL, bytes, 1);
    if (bytes > memory->spare_size) {
        memory->spare = arena_resize(memory, NULL, CHUNK_SIZE, 1);
        memory->spare_size = CHUNK_SIZE;
    }
    memory->spare += bytes;
    memory->spare_size -= bytes;
    return memory->spare - bytes;
}

void *arena_allocate(arena *memory, size_t count, size_t size)
{
    size_t bytes = checked_size(memory, count, size);
    return memset(take(memory, bytes), 0, bytes);
}

void *arena_copy(arena *memory, const void *bytes, size_t size)
{
    char *copy = take(memory, checked_size(memory, size, 1) + 1);
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = 0;
    return copy;
}

void arena_release(void *items)
{
    if (!items)
        return;
    arena_block *block = (arena_block *)items - 1;
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    free(block);
}

void arena_free(arena *memory)
{
    for (arena_block *block = memory->blocks, *next = NULL; block; block = next) {
        next = block->next;
        free(block);
    }
    memory->blocks = NULL;
    memory->spare_size = 0;
}
