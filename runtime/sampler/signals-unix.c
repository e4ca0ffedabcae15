/* The signals and timers of signals.h, for Linux.
 *
 * The sampler never shares a signal with the program. Two of one ordinary signal merge while they are
 * pending, so sharing would lose some of the program's own.
 *
 * The first choice is SIGURG. It is ignored by default, so one that outlives an exec or a reset of the
 * handlers kills nothing, and debuggers pass it on silently. If the program handles SIGURG, as a library
 * written in Go does, the sampler takes a real-time signal that has no handler. */
#include "runtime/sampler/cpu-clocks.h"
#include "runtime/sampler/handler-unix.h"
#include "runtime/sampler/signals-linux.h"
#include "runtime/support/clock.h"
#include "runtime/support/system.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Programs number their own real-time signals from either end of the range. */
#define FIRST_SPARE_SIGNAL (SIGRTMIN + 17)

struct os_thread {
    pid_t process, id;
    bool has_timer;
    timer_t timer;
    void *perf_page;
};

const size_t largest_queue_bytes = 256 << 20;

/* Zero while the sampler has none. */
static _Atomic int chosen_signal;
static struct sigaction previous_action;
/* A timer on the time in user code never fires inside a system call. See io-uring.h. */
static bool timers_skip_kernel;

/* ---- The signal ---- */

static bool is_ours(const struct sigaction *action)
{
    return action->sa_flags & SA_SIGINFO && action->sa_sigaction == handler_on_signal;
}

static bool was_taken_over(void)
{
    struct sigaction current;
    return chosen_signal && sigaction(chosen_signal, NULL, &current) == 0 && !is_ours(&current);
}

/* A library that saved our handler may have put it back after the sampler had moved on. */
static bool take_if_free(int number, const struct sigaction *action)
{
    struct sigaction current;
    if (sigaction(number, NULL, &current) != 0)
        return false;
    previous_action = is_ours(&current) ? (struct sigaction){.sa_handler = SIG_DFL} : current;
    const bool is_free = previous_action.sa_handler == SIG_DFL || previous_action.sa_handler == SIG_IGN;
    return is_free && sigaction(number, action, NULL) == 0;
}

/* The program's alternate stack may be too small for the handler. It is used only if the program's own
 * handler of SIGURG asks for it. Go's does, because a goroutine's stack has no room for any handler. */
void signals_enable(void)
{
    struct sigaction action = {.sa_sigaction = handler_on_signal, .sa_flags = SA_SIGINFO | SA_RESTART},
                     urgent;
    sigfillset(&action.sa_mask);
    if (sigaction(SIGURG, NULL, &urgent) == 0)
        action.sa_flags |= urgent.sa_flags & SA_ONSTACK;
    timers_skip_kernel = handler_saw_io_uring;
    if (chosen_signal && !was_taken_over())
        return;
    int number = SIGURG;
    while (number <= SIGRTMAX && !take_if_free(number, &action))
        number = number == SIGURG ? FIRST_SPARE_SIGNAL : number + 1;
    chosen_signal = number <= SIGRTMAX ? number : 0;
}

bool signals_need_renewal(void)
{
    return was_taken_over() || timers_skip_kernel != handler_saw_io_uring;
}

/* Ignoring a signal discards those that are pending. A real-time one would otherwise kill the process. */
void signals_disable(void)
{
    if (chosen_signal && !was_taken_over()) {
        if (chosen_signal != SIGURG)
            signal(chosen_signal, SIG_IGN);
        sigaction(chosen_signal, &previous_action, NULL);
    }
    chosen_signal = 0;
}

/* The kernel delivers on the way back from any system call. */
void signals_deliver_pending(void)
{
    syscall(SYS_getppid);
}

bool signals_are_masked(void)
{
    sigset_t mask;
    const int number = chosen_signal;
    return !number || (pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, number));
}

/* ---- Threads ---- */

os_thread *os_thread_open_other(pid_t id)
{
    os_thread *self = malloc(sizeof *self);
    if (self)
        *self = (os_thread){.process = getpid(), .id = id};
    return self;
}

os_thread *os_thread_open(struct sampled_thread *owner)
{
    (void)owner; /* the handler finds it in thread_self */
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, SIGURG);
    sigaddset(&ours, FIRST_SPARE_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
    return os_thread_open_other(gettid());
}

void os_thread_close(os_thread *self)
{
    free(self);
}

/* A child inherits neither timers nor perf's mappings. */
void os_thread_reset_in_child(os_thread *self)
{
    *self = (os_thread){.process = getpid(), .id = gettid()};
}

pid_t os_thread_id(const os_thread *self)
{
    return self->id;
}

uint64_t os_thread_cpu_ns(os_thread *self)
{
    return clock_read_ns(cpu_clock_of(self->id, CPU_CLOCK_EXACT));
}

uint64_t os_thread_hidden_kernel_ns(const os_thread *self)
{
    return timers_skip_kernel ? cpu_clock_kernel_ns(self->id) : 0;
}

void os_thread_interrupt(const os_thread *self)
{
    siginfo_t info = {.si_signo = chosen_signal, .si_code = SI_QUEUE};
    info.si_value.sival_ptr = &handler_causes[INTERRUPT_REQUEST];
    syscall(SYS_rt_tgsigqueueinfo, self->process, self->id, info.si_signo, &info);
}

/* ---- Timers ---- */

void os_thread_set_cpu_timer(os_thread *self, uint64_t period_ns)
{
    if (!period_ns && self->has_timer) {
        timer_delete(self->timer);
        self->has_timer = false;
    } else if (period_ns && !self->has_timer) {
        const clockid_t clock = cpu_clock_of(self->id, timers_skip_kernel ? CPU_CLOCK_USER : CPU_CLOCK_EXACT);
        self->has_timer = cpu_timer_start(clock, self->id, chosen_signal,
                                          &handler_causes[INTERRUPT_CPU_TIMER], period_ns, &self->timer);
    }
}

/* Real-time signals would pile up in a thread that masks them, until the kernel killed the process with
 * SIGIO. A timer never has more than one pending. */
bool os_thread_start_perf_clock(os_thread *self, uint64_t period_ns)
{
    self->perf_page = chosen_signal == SIGURG ? perf_clock_start(self->id, SIGURG, period_ns) : NULL;
    return self->perf_page;
}

void os_thread_stop_perf_clock(os_thread *self)
{
    system_unmap(self->perf_page, (size_t)getpagesize());
    self->perf_page = NULL;
}

bool alarms_open(const os_thread *self, alarm_id *alarms, int count)
{
    for (int i = 0; i < count; i++)
        if (!thread_timer_create(CLOCK_MONOTONIC, self->id, chosen_signal, &handler_causes[INTERRUPT_ALARM],
                                 &alarms[i])) {
            alarms_close(alarms, i);
            return false;
        }
    return true;
}

void alarms_close(const alarm_id *alarms, int count)
{
    for (int i = 0; i < count; i++)
        timer_delete(alarms[i]);
}
