#include "runtime/vm/heap_sampling.h"

#include "runtime/vm/measure.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/type.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* At the falling rate a stratum is one part in FALLING_PARTS of what came before it. */
enum { FALLING_PARTS = 350, LONGEST_FALLING_STRATUM = 2000, TYPE_BUCKETS = 256 };

typedef struct SampledType {
    struct SampledType *next;
    Type *type;
    const String *name;
} SampledType;

static _Atomic double rate_now;
static _Atomic uint64_t epoch_now;
/* Written only while the first thread is alone. */
static bool program_started;
static double first_rate;
/* Estimates of what all threads have allocated since the rate was set. */
static _Atomic uint64_t objects_so_far, bytes_so_far;
/* Lists that only grow at their heads. */
static SampledType *_Atomic sampled_types[TYPE_BUCKETS];

static const char *name_of(Type *type)
{
    SampledType *_Atomic *bucket = &sampled_types[hash_mix((uintptr_t)type, 0) % TYPE_BUCKETS];
    for (const SampledType *known = *bucket; known; known = known->next)
        if (known->type == type)
            return known->name->bytes;
    SampledType *added = HEAP_NEW(SampledType);
    *added = (SampledType){*bucket, type, type_text(type)};
    while (!atomic_compare_exchange_weak(bucket, &added->next, added))
        ;
    return added->name->bytes;
}

Type *heap_sampled_type(const char *name)
{
    for (size_t i = 0; i < TYPE_BUCKETS; i++)
        for (const SampledType *known = sampled_types[i]; known; known = known->next)
            if (strcmp(known->name->bytes, name) == 0)
                return known->type;
    return NULL;
}

static void record(Thread *thread, Type *type, size_t size, double count)
{
    const char *name = name_of(type);
    bytes_so_far += (uint64_t)(count * (double)size);
    if (lapse_allocation_record(thread->sampled, name, size, count) == LAPSE_ERROR_MEMORY)
        error_raise_out_of_memory();
}

/* In [0, 1). It has a state of its own, so that sampling leaves the program's `rand` alone. */
static double draw(HeapSampling *sampling)
{
    sampling->random += 0x9e3779b97f4a7c15U;
    return (double)(hash_mix(hash_mix(sampling->random, sampling->random >> 32), 0) >> 11) * 0x1p-53;
}

/* `unit` is what a small object counts for, and `so_far` is in the same measure. */
static double mean_length(double rate, double unit, uint64_t so_far)
{
    return rate > 0 ? fmin(unit / rate, 0x1p52)
                    : fmax(1, fmin((double)so_far / FALLING_PARTS, unit * LONGEST_FALLING_STRATUM));
}

static void advance(HeapSampling *sampling, Stratum *stratum, double mean)
{
    stratum->length = (uint64_t)(mean + draw(sampling));
    stratum->point = stratum->end + 1 + (uint64_t)(draw(sampling) * (double)stratum->length);
    stratum->end += stratum->length;
}

/* Gives the rate. If that has changed, the first strata begin with the object that was just counted. */
static double follow_rate(Thread *thread)
{
    HeapSampling *sampling = &thread->sampling;
    uint64_t epoch = epoch_now;
    double rate = rate_now;
    if (sampling->epoch != epoch) {
        sampling->epoch = epoch;
        sampling->small.end = thread->allocated_objects - 1;
        sampling->large.end = sampling->large_bytes;
        advance(sampling, &sampling->small, mean_length(rate, 1, objects_so_far));
        advance(sampling, &sampling->large, mean_length(rate, HEAP_SMALL_LIMIT, bytes_so_far));
    }
    return rate;
}

static void set_countdown(Thread *thread, double rate)
{
    __atomic_store_n(&thread->next_sampled_object, rate == 0 ? UINT64_MAX : thread->sampling.small.point,
                     __ATOMIC_SEQ_CST);
    if (thread->sampling.epoch != epoch_now)
        thread->next_sampled_object = 0;
}

void heap_sample_small(Thread *thread, Type *type, size_t size)
{
    Stratum *stratum = &thread->sampling.small;
    double rate = follow_rate(thread);
    if (rate != 0 && thread->allocated_objects >= stratum->point) {
        uint64_t count = stratum->length;
        objects_so_far += count;
        advance(&thread->sampling, stratum, mean_length(rate, 1, objects_so_far));
        record(thread, type, size, (double)count);
    }
    set_countdown(thread, rate);
}

/* How many objects of its size a large one stands for; zero if it is passed over. */
static double count_large(HeapSampling *sampling, double rate, size_t size)
{
    double mean = mean_length(rate, HEAP_SMALL_LIMIT, bytes_so_far);
    if ((double)size >= mean)
        return 1;
    uint64_t weight = 0;
    for (sampling->large_bytes += size; sampling->large.point <= sampling->large_bytes;
         advance(sampling, &sampling->large, mean))
        weight += sampling->large.length;
    return (double)weight / (double)size;
}

void heap_sample_large(Thread *thread, Type *type, size_t size)
{
    HeapSampling *sampling = &thread->sampling;
    if (rate_now == 0)
        return;
    double rate = follow_rate(thread), count = rate == 0 ? 0 : count_large(sampling, rate, size);
    /* The object was counted among the small ones too. */
    sampling->small.point++;
    sampling->small.end++;
    if (count > 0)
        record(thread, type, size, count);
    set_countdown(thread, rate);
}

static void restart_countdown(Thread *thread, void *unused)
{
    (void)unused;
    __atomic_store_n(&thread->next_sampled_object, 0, __ATOMIC_SEQ_CST);
}

void heap_sample_allocations(double rate)
{
    if (!program_started) {
        first_rate = rate;
        return;
    }
    objects_so_far = 0;
    bytes_so_far = 0;
    double previous = atomic_exchange(&rate_now, rate);
    measure_count += (rate != 0) - (previous != 0);
    epoch_now++;
    threads_visit(restart_countdown, NULL);
}

void heap_sampling_program_starts(void)
{
    if (program_started)
        return;
    program_started = true;
    heap_sample_allocations(first_rate);
}
