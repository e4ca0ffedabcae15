#include "runtime/sampler/thread-clocks.h"
#include "runtime/sampler/cpu-clocks.h"
#include "runtime/sampler/signals-linux.h"

void thread_clocks_start(thread_clocks *self, os_thread *thread, uint64_t interval_ns)
{
    self->period_ns = interval_ns;
    self->leading = LAPSE_CLOCK_TIMER;
    os_thread_set_cpu_timer(thread, interval_ns);
}

bool thread_clocks_add_perf(thread_clocks *self, os_thread *thread, uint64_t interval_ns)
{
    if (!os_thread_start_perf_clock(thread, perf_clock_period_ns(interval_ns)))
        return false;
    os_thread_set_cpu_timer(thread, 0);
    self->period_ns = perf_clock_period_ns(interval_ns);
    self->leading = LAPSE_CLOCK_PERF;
    os_thread_set_cpu_timer(thread, SHORTEST_KERNEL_TICK_NS);
    return true;
}

void thread_clocks_stop(os_thread *thread)
{
    os_thread_stop_perf_clock(thread);
    os_thread_set_cpu_timer(thread, 0);
}

uint64_t thread_clocks_worth_ns(const thread_clocks *self, const queue_record *record)
{
    const bool is_beside_perf = record->kind == QUEUED_CPU_TIMER && self->leading == LAPSE_CLOCK_PERF;
    return is_beside_perf ? WEIGH_REMAINDER : record->count * self->period_ns;
}
