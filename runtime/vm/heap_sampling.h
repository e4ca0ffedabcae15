/* Chooses the allocations that the profiler records.
 *
 * A thread's allocations are cut into strata, and one is drawn from each to stand for all of it. That is as
 * fair as a coin for each allocation, and far less noisy. Small objects are counted one by one, so that one
 * that is passed over costs a comparison. Large ones are counted in bytes. */
#ifndef LAPSE_VM_HEAP_SAMPLING_H
#define LAPSE_VM_HEAP_SAMPLING_H

#include "runtime/vm/value.h"

typedef struct {
    uint64_t point;  /* the count at which the next sample is due */
    uint64_t length; /* of the stratum that it is in */
    uint64_t end;
} Stratum;

/* A thread's own. */
typedef struct {
    Stratum small, large;
    uint64_t large_bytes, epoch, random;
} HeapSampling;

/* As a rate: every allocation at first and then ever fewer, so that a run of any length gives a few thousand
 * samples, and one in 2,000 after that. */
#define HEAP_FALLING_RATE (-1.0)

/* Samples the program's allocations on all threads, through lapse_allocation_record: small ones with the
 * given probability, and large ones in proportion to their size. Zero turns it off. */
void heap_sample_allocations(double rate);
/* Called before any of the program's source runs. A rate that was set earlier takes effect only now, so
 * that reading the program's file is not in its profile. */
void heap_sampling_program_starts(void);

/* The type that samples were recorded under by this name, or null. */
Type *heap_sampled_type(const char *name);

/* The heap calls these once it has counted an object: the first when `next_sampled_object` is reached. */
struct Thread;
void heap_sample_small(struct Thread *thread, Type *type, size_t size);
void heap_sample_large(struct Thread *thread, Type *type, size_t size);

#endif
