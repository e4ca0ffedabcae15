/* An allocator whose blocks are all freed together. The code that reads samples and writes reports uses it.
 *
 * No function here returns null. When memory runs out it jumps to the arena's `failure`, which each entry
 * point sets with ARENA_FAILED before it allocates. What an arena owns stays valid after such a jump. */
#ifndef LAPSE_SUPPORT_ARENA_H
#define LAPSE_SUPPORT_ARENA_H

#include <setjmp.h>
#include <stddef.h>

/* A zeroed arena is empty. It must not move once it owns memory. */
typedef struct {
    struct arena_block *blocks;
    char *spare;
    size_t spare_size;
    jmp_buf failure;
} arena;

#define ARENA_FAILED(memory) (setjmp((memory)->failure) != 0)

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *arena_allocate(arena *memory, size_t count, size_t size);
/* The copy is followed by a zero byte. */
void *arena_copy(arena *memory, const void *bytes, size_t size);
/* `items` is null or an earlier result of this function, and may move. New bytes are not zeroed. */
void *arena_resize(arena *memory, void *items, size_t count, size_t size);
/* As arena_resize, to a capacity of at least `needed` that grows geometrically. */
void *arena_reserve(arena *memory, void *items, size_t *capacity, size_t needed, size_t size);
/* As arena_allocate, but the result is one of arena_resize. */
void *arena_zeroed(arena *memory, size_t count, size_t size);
/* Frees a result of arena_resize early. */
void arena_release(void *items);
void arena_free(arena *memory);

/* A growing array whose items an arena owns. A zeroed one is empty. */
#define ARRAY_OF(type)                                                                                       \
    struct {                                                                                                 \
        __typeof__(type) *items;                                                                             \
        size_t count, capacity;                                                                              \
    }

static inline void *arena_room(arena *memory, void *items, size_t *capacity, size_t needed, size_t size)
{
    return items && needed <= *capacity ? items : arena_reserve(memory, items, capacity, needed, size);
}

#define ARRAY_RESERVE(memory, array, extra)                                                                  \
    ((array).items = arena_room(memory, (array).items, &(array).capacity, (array).count + (extra),           \
                                sizeof *(array).items))

/* The value must not change the array. */
#define ARRAY_APPEND(memory, array, ...)                                                                     \
    (ARRAY_RESERVE(memory, array, 1), (array).items[(array).count] = (__VA_ARGS__), (array).count++)

#endif
