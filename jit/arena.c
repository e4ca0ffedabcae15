#include "jit/arena.h"
#include "jit/host.h"

#include <stdatomic.h>

enum { ARENA_BYTES = 1 << 30, CLASS_COUNT = 25 };

static char *_Atomic base;
static size_t used;
static void *free_blocks[CLASS_COUNT]; /* by size: ARENA_ALIGNMENT times a power of two */

static unsigned class_of(size_t size)
{
    unsigned class = 0;
    while ((size_t)ARENA_ALIGNMENT << class < size)
        class ++;
    return class;
}

void *arena_allocate(size_t size)
{
    if (!base)
        base = host_map_code(ARENA_BYTES);
    if (!base || size > ARENA_BYTES)
        return NULL;
    unsigned class = class_of(size);
    void **block = free_blocks[class];
    if (block) {
        free_blocks[class] = *block;
        return block;
    }
    size = (size_t)ARENA_ALIGNMENT << class;
    if (size > ARENA_BYTES - used)
        return NULL;
    used += size;
    return base + used - size;
}

void arena_free(void *memory, size_t size)
{
    *(void **)memory = free_blocks[class_of(size)];
    free_blocks[class_of(size)] = memory;
}

bool arena_contains(uintptr_t address)
{
    return base && address - (uintptr_t)base < ARENA_BYTES;
}
