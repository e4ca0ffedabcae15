#include "runtime/sampler/adopted/pulse.h"
#include "runtime/sampler/system/handler-unix.h"
#include "runtime/support/system.h"

#include <stdio.h>
#include <unistd.h>

bool pulse_open(pulse *self)
{
    *self = (pulse){.target = target_open(NULL), .thread = pthread_self(), .system_id = gettid()};
    return self->target;
}

void pulse_close(pulse *self)
{
    target_close(self->target);
}

/* A child inherits neither perf's mappings nor timers. */
void pulse_reset_in_child(pulse *self)
{
    target_reset_in_child(self->target);
    self->system_id = gettid();
    self->perf_page = NULL;
}

lapse_clock pulse_start(pulse *self, uint64_t interval_ns)
{
    self->period_ns = pulse_perf_period_ns(interval_ns);
    self->perf_page = pulse_perf_start(self->system_id, HANDLER_SIGNAL, self->period_ns);
    target_watch(self->target, self->perf_page ? PULSE_EVERY_TICK_NS : interval_ns);
    return self->perf_page ? LAPSE_CLOCK_PERF : LAPSE_CLOCK_TIMER;
}

void pulse_stop(pulse *self)
{
    system_unmap(self->perf_page, (size_t)getpagesize());
    self->perf_page = NULL;
    target_watch(self->target, 0);
}

uint64_t pulse_held_back_ns(const pulse *self)
{
    char path[sizeof "/proc/self/task/2147483647/schedstat"];
    snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", self->system_id);
    return pulse_read_held_back_ns(path);
}
