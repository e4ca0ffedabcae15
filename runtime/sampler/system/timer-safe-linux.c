/* The part of signals.h that the sampling handler uses. */
#include "runtime/sampler/signals.h"
#include "runtime/sampler/system/handler-unix.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

_Atomic uint32_t timer_is_woken;

void timer_wake(void)
{
    timer_is_woken = 1;
    syscall(SYS_futex, &timer_is_woken, FUTEX_WAKE_PRIVATE, 1);
}

void alarm_set(alarm_id alarm, uint64_t time_ns)
{
    const struct itimerspec once = {.it_value = timespec_of(time_ns)};
    timer_settime(alarm, TIMER_ABSTIME, &once, NULL);
}
