/* An adopted thread's clocks. */
#ifndef LAPSE_SAMPLER_PULSE_H
#define LAPSE_SAMPLER_PULSE_H

#include "runtime/api/lapse.h"
#include "runtime/sampler/adopted/pulse-clocks.h"
#include "runtime/sampler/signals.h"

#include <pthread.h>
#include <sys/types.h>

typedef struct {
    target *target;
    pthread_t thread;
    pid_t system_id;
    void *perf_page;
    uint64_t period_ns; /* of perf's clock */
} pulse;

/* For the calling thread. False, with errno, on failure. */
bool pulse_open(pulse *self);
void pulse_close(pulse *self);
void pulse_reset_in_child(pulse *self);

/* Returns the best clock that could be started. */
lapse_clock pulse_start(pulse *self, uint64_t interval_ns);
void pulse_stop(pulse *self);

/* How long the thread has waited for a CPU in all, or zero if the system does not say. */
uint64_t pulse_held_back_ns(const pulse *self);

#endif
