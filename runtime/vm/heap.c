#include "runtime/vm/heap.h"

#include "runtime/vm/clock.h"
#include "runtime/vm/os/os.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/type.h"

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <stdatomic.h>
#include <string.h>

enum { FIRST_HEAP_BYTES = 32 << 20 };
/* The bytes allocated between collections. With a large heap the collector's own rule allows more. */
enum { LEAST_INTERVAL = 24 << 20, GREATEST_INTERVAL = 192 << 20 };

/* The collector's usual kind pads each object by a byte, so that a pointer just past it keeps it alive.
 * That would double the size of a boxed number. */
static int unpadded_kind;

static atomic_bool interval_has_grown;
static _Atomic uint64_t ended_bytes, ended_objects, collecting_ns;

static void *checked(void *memory)
{
    if (!memory)
        error_raise_out_of_memory();
    return memory;
}

void *heap_allocate(size_t size)
{
    return checked(GC_malloc(size));
}

void *heap_allocate_bytes(size_t size)
{
    return checked(GC_malloc_atomic(size));
}

void *heap_copy(const void *items, size_t size)
{
    void *copy = heap_allocate(size);
    return size ? memcpy(copy, items, size) : copy;
}

void *heap_reserve(void *items, uint32_t count, uint32_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    uint32_t grown = count < 2 ? 4 : 2 * count;
    void *copy = heap_allocate(grown * item_size);
    *capacity = grown;
    return count ? memcpy(copy, items, count * item_size) : copy;
}

/* What the runtime allocates while it compiles, finds a method or loads the library is not the program's. */
static inline bool is_counted(const Thread *thread, uint32_t activity)
{
    return __builtin_expect(activity == LAPSE_ACTIVITY_OWN_CODE && !thread->lock_depth, true);
}

static inline void count_small(Thread *thread, Type *type, size_t size)
{
    thread->allocated_bytes += size;
    if (++thread->allocated_objects >= thread->next_sampled_object)
        heap_sample_small(thread, type, size);
}

static void count_large(Thread *thread, Type *type, size_t size)
{
    thread->allocated_bytes += size;
    thread->allocated_objects++;
    heap_sample_large(thread, type, size);
}

/* The collector does not say where a new part of its heap is, but lends nearly all of it. */
static void add_huge_pages(size_t bytes)
{
    void *whole = GC_expand_hp(bytes) ? GC_malloc_atomic_ignore_off_page(bytes - (1 << 16)) : NULL;
    os_prefer_huge_pages(whole, whole ? GC_size(whole) : 0);
    GC_free(whole);
}

/* The collector would grow its heap in small pages, each of which costs a fault. */
static void make_room_for_interval(void)
{
    if (!interval_has_grown || !atomic_exchange(&interval_has_grown, false))
        return;
    const size_t interval = GC_get_min_bytes_allocd(), room = GC_get_free_bytes() + GC_get_unmapped_bytes();
    /* Rounding to whole blocks can double what an array takes. Pages that stay unused cost nothing. */
    if (room + LEAST_INTERVAL < 2 * interval)
        add_huge_pages(2 * interval - room);
}

__attribute__((noinline)) static void *refill(void **list, size_t size)
{
    make_room_for_interval();
    GC_generic_malloc_many(size, unpadded_kind, list);
    return checked(*list);
}

static inline void **take_small(Type *type, size_t size)
{
    Thread *thread = current_thread;
    uint32_t activity = thread_set_activity(thread, LAPSE_ACTIVITY_ALLOCATING);
    if (is_counted(thread, activity))
        count_small(thread, type, size);
    void **list = &thread->free_lists[size / HEAP_GRANULE];
    void **object = *list ? *list : refill(list, size);
    *list = *object;
    thread_set_activity(thread, activity);
    return object;
}

Value heap_new_small(Type *type, size_t size)
{
    void **object = take_small(type, size);
    *object = type;
    return object;
}

static size_t whole_granules(size_t size)
{
    return (size + HEAP_GRANULE - 1) / HEAP_GRANULE * HEAP_GRANULE;
}

/* The collector hands out its blocks in rising order, and its lock waits for every earlier store. Without
 * this, a loop that fills one new array after another waits for memory at each. */
static void prefetch_next_block(const char *buffer, size_t size)
{
    enum { DISTANCE = 2 * 4096, CACHE_LINE = 64 };
    for (size_t at = 0; size < DISTANCE / 2 && at < size + CACHE_LINE; at += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)buffer + DISTANCE + at), 1);
}

void *heap_new_buffer(Type *owner, size_t size, bool scanned)
{
    /* A spare byte lets a pointer to the end keep the buffer alive. Bits that are scanned can keep
     * garbage alive, which is worth the speed only for the smallest. */
    if (size < (scanned ? HEAP_SMALL_LIMIT : 4 * HEAP_GRANULE)) {
        void **buffer = take_small(owner, whole_granules(size + 1));
        *buffer = NULL;
        return buffer;
    }
    Thread *thread = current_thread;
    uint32_t activity = thread_set_activity(thread, LAPSE_ACTIVITY_ALLOCATING);
    make_room_for_interval();
    void *buffer = scanned ? heap_allocate(size) : heap_allocate_bytes(size);
    os_prefer_huge_pages(buffer, size);
    prefetch_next_block(buffer, size);
    if (is_counted(thread, activity))
        (size <= HEAP_SMALL_LIMIT ? count_small : count_large)(thread, owner, size);
    thread_set_activity(thread, activity);
    return buffer;
}

Value heap_new_object(Type *type, size_t size, bool scanned)
{
    if (size <= (scanned ? HEAP_SMALL_LIMIT : 4 * HEAP_GRANULE))
        return heap_new_small(type, whole_granules(size));
    /* An unscanned header would not keep its type alive, so this is for built-in types only. */
    Object *object = heap_new_buffer(type, size, scanned);
    object->type = type;
    return object;
}

static void add_thread(Thread *thread, void *data)
{
    HeapTotals *totals = data;
    totals->bytes += thread->allocated_bytes;
    totals->objects += thread->allocated_objects;
    if (!thread->next) {
        totals->bytes += ended_bytes;
        totals->objects += ended_objects;
    }
}

HeapTotals heap_totals(void)
{
    HeapTotals totals = {.collecting_ns = collecting_ns};
    threads_visit(add_thread, &totals);
    return totals;
}

void heap_add_totals(uint64_t bytes, uint64_t objects)
{
    ended_bytes += bytes;
    ended_objects += objects;
}

void heap_collect(void)
{
    GC_gcollect();
    heap_run_finalizers();
}

bool heap_set_collecting(bool is_on)
{
    static atomic_bool is_off;
    const bool was_on = !atomic_exchange(&is_off, !is_on);
    if (was_on != is_on)
        (is_on ? GC_enable : GC_disable)();
    return was_on;
}

struct Weak {
    GC_hidden_pointer target;
};

Weak *weak_new(void *target)
{
    Weak *weak = heap_allocate_bytes(sizeof *weak);
    weak->target = GC_HIDE_POINTER(target);
    if (GC_general_register_disappearing_link((void **)&weak->target, target) == GC_NO_MEMORY)
        error_raise_out_of_memory();
    return weak;
}

static void *reveal(void *data)
{
    const Weak *weak = data;
    return weak->target ? GC_REVEAL_POINTER(weak->target) : NULL;
}

void *weak_get(Weak *weak)
{
    return GC_call_with_alloc_lock(reveal, weak);
}

static void finalize(void *object, void *release)
{
    ((void (*)(void *))release)(object);
}

void heap_on_release(void *object, void (*release)(void *object))
{
    GC_register_finalizer_no_order(object, finalize, (void *)release, NULL, NULL);
}

void heap_run_finalizers(void)
{
    GC_invoke_finalizers();
}

/* Trades memory for time while collecting takes over a sixth of it, and back again below a twentieth. */
static void adapt_interval(uint64_t running_ns, uint64_t collection_ns, size_t allocated)
{
    size_t interval = GC_get_min_bytes_allocd();
    bool was_asked_for = allocated < interval / 2;
    if (!was_asked_for && 5 * collection_ns > running_ns && interval < GREATEST_INTERVAL) {
        GC_set_min_bytes_allocd(2 * interval);
        interval_has_grown = true;
    } else if (19 * collection_ns < running_ns && interval > LEAST_INTERVAL) {
        GC_set_min_bytes_allocd(interval / 2);
    }
}

/* Runs on the collecting thread, which holds the collector's lock. */
static void on_collection_event(GC_EventType event)
{
    static uint64_t started_ns, ended_ns;
    static size_t allocated;
    static uint32_t activity;
    Thread *thread = current_thread;
    if (!thread)
        return;
    if (event == GC_EVENT_START) {
        activity = thread_set_activity(thread, LAPSE_ACTIVITY_COLLECTING);
        started_ns = clock_nanoseconds();
        allocated = GC_get_bytes_since_gc();
    } else if (event == GC_EVENT_PRE_STOP_WORLD) {
        lapse_world_stop(thread->sampled);
    } else if (event == GC_EVENT_POST_START_WORLD) {
        lapse_world_resume(thread->sampled);
    } else if (event == GC_EVENT_END) {
        uint64_t running_ns = started_ns - ended_ns;
        ended_ns = clock_nanoseconds();
        collecting_ns += ended_ns - started_ns;
        adapt_interval(running_ns, ended_ns - started_ns, allocated);
        thread_set_activity(thread, activity);
    }
}

void heap_start(void)
{
    /* Libraries hold no hosted values, and finding their data would take the loader's lock. */
    GC_set_no_dls(1);
    /* The work of helper threads would be in no profile. */
    GC_set_markers_count(1);
    GC_set_all_interior_pointers(1);
    GC_set_pages_executable(0);
    GC_set_handle_fork(os_has_fork);
    GC_set_finalize_on_demand(1);
    GC_set_dont_precollect(1);
    GC_INIT();
    GC_set_warn_proc(GC_ignore_warn_proc);
    char *static_start, *static_end;
    os_static_data(&static_start, &static_end);
    GC_add_roots(static_start, static_end);
    GC_allow_register_threads();
    GC_set_min_bytes_allocd(LEAST_INTERVAL);
    add_huge_pages(FIRST_HEAP_BYTES);
    GC_set_on_collection_event(on_collection_event);
    unpadded_kind = (int)GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 1, 1);
}
