/* The collected heap. Each function raises OutOfMemoryError in place of returning null. */
#ifndef LAPSE_VM_HEAP_H
#define LAPSE_VM_HEAP_H

#include "runtime/vm/value.h"

/* Memory for the runtime's own structures: zeroed and scanned for pointers. */
void *heap_allocate(size_t size) __attribute__((returns_nonnull));
/* Neither zeroed nor scanned. */
void *heap_allocate_bytes(size_t size) __attribute__((returns_nonnull));

#define HEAP_NEW(type) ((type *)heap_allocate(sizeof(type)))
#define HEAP_ARRAY(type, count) ((type *)heap_allocate(sizeof(type) * (count)))

void *heap_copy(const void *items, size_t size) __attribute__((returns_nonnull));

/* A growing array on the heap: `LIST(Node *) nodes = {0}; LIST_PUSH(&nodes, node);` */
#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot be bracketed */                    \
        uint32_t count, capacity;                                                                            \
    }
#define LIST_PUSH(list, ...)                                                                                 \
    do {                                                                                                     \
        (list)->items =                                                                                      \
            heap_reserve((list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items);            \
        (list)->items[(list)->count] = (__VA_ARGS__);                                                        \
        (list)->count++;                                                                                     \
    } while (0)

/* Returns `items`, or a larger copy if there is no room for one more. */
void *heap_reserve(void *items, uint32_t count, uint32_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

/* The program's allocations, which @allocated counts and the allocation profiler samples. An object
 * has its header set and is zeroed unless `scanned` is false. A buffer has no header, and is
 * reported under the type of its owner. Neither is counted while the thread holds the runtime lock, or
 * has an activity such as compiling. */
Value heap_new_object(Type *type, size_t size, bool scanned) __attribute__((returns_nonnull));
void *heap_new_buffer(Type *owner, size_t size, bool scanned) __attribute__((returns_nonnull));

/* The same as a scanned heap_new_object, for a size that is a multiple of HEAP_GRANULE and at most
 * HEAP_SMALL_LIMIT. Compiled code calls it. */
enum { HEAP_GRANULE = 16, HEAP_SMALL_LIMIT = 256 };
Value heap_new_small(Type *type, size_t size) __attribute__((returns_nonnull));

typedef struct {
    uint64_t bytes, objects; /* allocated by the program, on all threads */
    uint64_t collecting_ns;
} HeapTotals;

HeapTotals heap_totals(void);
void heap_collect(void);
/* Returns whether it was on. */
bool heap_set_collecting(bool is_on);

/* A reference that does not keep its target alive. Reading gives null once the target is gone. */
typedef struct Weak Weak;
Weak *weak_new(void *target);
void *weak_get(Weak *weak);

/* Calls `release(object)` from a later heap_run_finalizers, once nothing refers to the object. */
void heap_on_release(void *object, void (*release)(void *object));
void heap_run_finalizers(void);

/* Keeps an ended thread's counts in the totals. */
void heap_add_totals(uint64_t bytes, uint64_t objects);

void heap_start(void);

#endif
