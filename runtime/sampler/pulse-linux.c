#include "runtime/sampler/handler-unix.h"
#include "runtime/sampler/pulse.h"
#include "runtime/sampler/system.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A period that is longer than the interval by an odd part does not fall in step with periodic work. */
enum { ODD_PART = 97 };
/* Below this the signals would leave the thread no time to run. */
enum { SHORTEST_PERIOD_NS = 100000 };
/* No kernel's tick is shorter, so a timer with this period fires at every one. */
enum { EVERY_TICK_NS = 1000000 };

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

static bool signal_thread(int event, pid_t thread)
{
    const struct f_owner_ex owner = {F_OWNER_TID, thread};
    return fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETSIG, HANDLER_SIGNAL) == 0 &&
           fcntl(event, F_SETFL, O_ASYNC) == 0;
}

/* A mapping of the event keeps it alive, so the program is left with no descriptor to count or to close. */
static void *start_perf(pid_t thread, uint64_t period_ns)
{
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = period_ns,
                                         .exclude_kernel = true,
                                         .exclude_hv = true};
    int event = (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return NULL;
    void *page = signal_thread(event, thread)
                     ? mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, event, 0)
                     : MAP_FAILED;
    syscall(SYS_close, event); /* close would be a cancellation point */
    return page == MAP_FAILED ? NULL : page;
}

lapse_clock pulse_start(pulse *self, uint64_t interval_ns)
{
    uint64_t period_ns = interval_ns > SHORTEST_PERIOD_NS ? interval_ns : SHORTEST_PERIOD_NS;
    self->period_ns = period_ns + period_ns / ODD_PART;
    self->perf_page = start_perf(self->system_id, self->period_ns);
    target_watch(self->target, self->perf_page ? EVERY_TICK_NS : interval_ns);
    return self->perf_page ? LAPSE_CLOCK_PERF : LAPSE_CLOCK_TIMER;
}

void pulse_stop(pulse *self)
{
    system_unmap(self->perf_page, (size_t)getpagesize());
    self->perf_page = NULL;
    target_watch(self->target, 0);
}
