/* An allocator whose blocks are all freed together. The code that reads samples and writes reports uses it.
 *
 * No function here returns null. When memory runs out it jumps to the region's `failure`, which each entry
 * point sets with REGION_FAILED before it allocates. What a region owns stays valid after such a jump. */
#ifndef LAPSE_SUPPORT_REGION_H
#define LAPSE_SUPPORT_REGION_H

#include <setjmp.h>
#include <stddef.h>

/* A zeroed region is empty. It must not move once it owns memory. */
typedef struct {
    struct region_block *blocks;
    char *spare;
    size_t spare_size;
    jmp_buf failure;
} region;

#define REGION_FAILED(memory) (setjmp((memory)->failure) != 0)

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *region_allocate(region *memory, size_t count, size_t size);
/* The copy is followed by a zero byte. */
void *region_copy(region *memory, const void *bytes, size_t size);
/* `items` is null or an earlier result of this function, and may move. New bytes are not zeroed. */
void *region_resize(region *memory, void *items, size_t count, size_t size);
/* As region_resize, to a capacity of at least `needed` that grows geometrically. */
void *region_reserve(region *memory, void *items, size_t *capacity, size_t needed, size_t size);
/* As region_allocate, but the result is one of region_resize. */
void *region_zeroed(region *memory, size_t count, size_t size);
/* Frees a result of region_resize early. */
void region_release(void *items);
void region_free(region *memory);

/* A growing array whose items a region owns. A zeroed one is empty. */
#define ARRAY_OF(type)                                                                                       \
    struct {                                                                                                 \
        __typeof__(type) *items;                                                                             \
        size_t count, capacity;                                                                              \
    }

static inline void *region_room(region *memory, void *items, size_t *capacity, size_t needed, size_t size)
{
    return items && needed <= *capacity ? items : region_reserve(memory, items, capacity, needed, size);
}

#define ARRAY_RESERVE(memory, array, extra)                                                                  \
    ((array).items = region_room(memory, (array).items, &(array).capacity, (array).count + (extra),          \
                                 sizeof *(array).items))

/* The value must not change the array. */
#define ARRAY_APPEND(memory, array, ...)                                                                     \
    (ARRAY_RESERVE(memory, array, 1), (array).items[(array).count] = (__VA_ARGS__), (array).count++)

#endif
