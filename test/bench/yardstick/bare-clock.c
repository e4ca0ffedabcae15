/* The floor under a sampled Lua: preloaded, it starts the same clocks at 1 kHz with an empty handler. */
#include "runtime/sampler/cpu-clocks.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { INTERVAL_NS = 1000000 };

static void on_signal(int number)
{
    (void)number;
}

__attribute__((constructor)) static void start(void)
{
    timer_t timer;
    signal(SIGURG, on_signal);
    perf_clock_start(gettid(), SIGURG, perf_clock_period_ns(INTERVAL_NS));
    if (!cpu_timer_start(CLOCK_THREAD_CPUTIME_ID, gettid(), SIGURG, NULL, INTERVAL_NS, &timer))
        abort();
}
