#include "runtime/sampler/cpu-clocks.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A period that is longer than the interval by an odd part does not fall in step with periodic work. */
enum { ODD_PART = 97 };
/* Below this the signals would leave the thread no time to run. */
enum { SHORTEST_PERIOD_NS = 100000 };
enum { FIRST_PERIOD_NS = 1000 };

uint64_t perf_clock_period_ns(uint64_t interval_ns)
{
    uint64_t period_ns = interval_ns > SHORTEST_PERIOD_NS ? interval_ns : SHORTEST_PERIOD_NS;
    return period_ns + period_ns / ODD_PART;
}

static bool signal_thread(int event, pid_t thread, int signal)
{
    const struct f_owner_ex owner = {F_OWNER_TID, thread};
    return fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETSIG, signal) == 0 &&
           fcntl(event, F_SETFL, O_ASYNC) == 0;
}

/* The mapping keeps the event open, so the program is left with no descriptor to count or to close.
 * `remove_on_exec` is needed because a mapping can outlast an exec while another process reads our memory. */
void *perf_clock_start(pid_t thread, int signal, uint64_t period_ns)
{
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = period_ns,
                                         .exclude_kernel = true,
                                         .exclude_hv = true,
                                         .remove_on_exec = true};
    int event = (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return NULL;
    void *page = signal_thread(event, thread, signal)
                     ? mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, event, 0)
                     : MAP_FAILED;
    syscall(SYS_close, event); /* close would be a cancellation point */
    return page == MAP_FAILED ? NULL : page;
}

bool thread_timer_create(clockid_t clock, pid_t thread, int signal, void *value, timer_t *timer)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = signal,
                             .sigev_value.sival_ptr = value,
                             ._sigev_un._tid = thread};
    return timer_create(clock, &event, timer) == 0;
}

bool cpu_timer_start(clockid_t clock, pid_t thread, int signal, void *value, uint64_t period_ns,
                     timer_t *timer)
{
    const struct itimerspec times = {.it_interval = timespec_of(period_ns),
                                     .it_value = {.tv_nsec = FIRST_PERIOD_NS}};
    if (!thread_timer_create(clock, thread, signal, value, timer))
        return false;
    timer_settime(*timer, 0, &times, NULL);
    return true;
}
