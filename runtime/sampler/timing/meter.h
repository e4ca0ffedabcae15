/* Turns a thread's CPU clock into weights.
 *
 * A tick that finds the thread on a CPU is worth one interval, which gives each line its true share
 * however short the thread's bursts are. The clock only corrects that, once the weights have strayed
 * from it by more than a small slack. Weighing each sample by the CPU time since the previous one would
 * instead charge the end of every burst to the start of the next. */
#ifndef LAPSE_SAMPLER_METER_H
#define LAPSE_SAMPLER_METER_H

#include <stdint.h>

typedef struct {
    uint64_t clock_ns;  /* as last read */
    uint64_t used_ns;   /* while being sampled */
    int64_t balance_ns; /* used, less what samples were charged */
} cpu_meter;

/* Returns how far the clock has advanced. */
uint64_t meter_read(cpu_meter *self, uint64_t clock_ns);

/* These return a number of intervals, at most `limit`, and charge them. The first is for a thread that is
 * running at the last of `ticks` ticks. The second is for ticks at which nobody looked. */
uint64_t meter_charge_running(cpu_meter *self, uint64_t ticks, uint64_t limit, uint64_t interval_ns);
uint64_t meter_charge_unseen(cpu_meter *self, uint64_t ticks, uint64_t limit, uint64_t interval_ns);

/* What the threads that have ended were not charged. One that is shorter than its slack is never corrected
 * by its own clock, and a sampler that wakes late misses such threads more often than chance explains. */
typedef struct {
    int64_t balance_ns;
    int64_t meter_count;
} meter_pool;

/* Empties the meter of a thread that ends into the pool. Returns the intervals that the thread is still
 * charged, which keep the pool within one standard deviation of chance. */
uint64_t meter_settle(cpu_meter *self, meter_pool *pool, uint64_t interval_ns);

#endif
