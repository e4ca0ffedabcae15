/* The signal handler, and the part of signals.h that it uses. */
#include "runtime/sampler/handler-unix.h"
#include "runtime/sampler/io-uring.h"
#include "runtime/sampler/signals-linux.h"
#include "runtime/sampler/source.h"
#include "runtime/support/clock.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

char handler_causes[INTERRUPT_STRAY];
_Atomic int handler_last_cpu = -1;
_Atomic bool handler_saw_io_uring;
_Atomic uint32_t sampler_thread_is_woken;
sampled_thread *(*_Atomic signals_find_thread)(pid_t id);

/* Urgent data on a socket comes with another code than perf's clock does. */
static interrupt_cause cause_of(const siginfo_t *info)
{
    if (info->si_code == POLL_IN)
        return INTERRUPT_PERF_CLOCK;
    const uintptr_t index = (uintptr_t)info->si_value.sival_ptr - (uintptr_t)handler_causes;
    const bool carries_value = info->si_code == SI_QUEUE || info->si_code == SI_TIMER;
    return carries_value && index < INTERRUPT_STRAY ? (interrupt_cause)index : INTERRUPT_STRAY;
}

/* The program has no handler for this signal, so there is nobody to pass a stray one on to. */
void handler_on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    const int saved_errno = errno;
    interruption event = {.cause = cause_of(info), .landing = cpu_landing_of(context)};
    sampled_thread *thread = thread_self;
    if (!thread && (event.cause == INTERRUPT_CPU_TIMER || event.cause == INTERRUPT_PERF_CLOCK) &&
        signals_find_thread)
        thread = signals_find_thread(gettid());
    if (thread) {
        event.periods = event.cause == INTERRUPT_CPU_TIMER ? 1 + (uint64_t)info->si_overrun : 1;
        cpu_registers_from_signal(&event.registers, context);
        system_is_in_handler = true;
        thread->source->on_interrupt(thread, &event);
        system_is_in_handler = false;
        atomic_store_explicit(&handler_last_cpu, sched_getcpu(), memory_order_relaxed);
    }
    if (event.cause == INTERRUPT_CPU_TIMER && io_uring_undo_interruption(context))
        handler_saw_io_uring = true;
    errno = saved_errno;
}

void sampler_thread_wake(void)
{
    sampler_thread_is_woken = 1;
    syscall(SYS_futex, &sampler_thread_is_woken, FUTEX_WAKE_PRIVATE, 1);
}

void alarm_set(alarm_id alarm, uint64_t time_ns)
{
    const struct itimerspec once = {.it_value = timespec_of(time_ns)};
    timer_settime(alarm, TIMER_ABSTIME, &once, NULL);
}
