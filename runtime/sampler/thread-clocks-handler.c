#include "runtime/sampler/cpu-clocks.h"
#include "runtime/sampler/thread-clocks.h"

static bool calls_for_stack(thread_clocks *self, lapse_clock leading, const interruption *event)
{
    const bool has_perf = leading == LAPSE_CLOCK_PERF;
    if (!leading || event->cause != INTERRUPT_CPU_TIMER)
        return has_perf && event->cause == INTERRUPT_PERF_CLOCK;
    const uint64_t kernel_ns = cpu_clock_kernel_advance_ns(&self->kernel_ns);
    return (kernel_ns || !has_perf) &&
           !cpu_timer_was_masked(event->periods, has_perf ? SHORTEST_KERNEL_TICK_NS : self->period_ns,
                                 kernel_ns);
}

queue_record *thread_clocks_begin_record(thread_clocks *self, sample_queue *queue, const interruption *event,
                                         uint64_t rest_until_cpu_ns)
{
    const lapse_clock leading = self->leading;
    if (!calls_for_stack(self, leading, event))
        return NULL;
    const bool is_perf = event->cause == INTERRUPT_PERF_CLOCK;
    if (is_perf || leading == LAPSE_CLOCK_TIMER)
        self->periods += event->periods;
    const uint64_t cpu_ns = system_own_cpu_ns();
    queue_record *record = cpu_ns < rest_until_cpu_ns
                               ? NULL
                               : queue_begin(queue, is_perf ? QUEUED_PERF_CLOCK : QUEUED_CPU_TIMER);
    if (!record)
        return NULL;
    record->count = self->periods;
    record->cpu_ns = cpu_ns;
    self->periods = 0;
    return record;
}
