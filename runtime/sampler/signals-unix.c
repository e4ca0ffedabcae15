/* signals.h for Linux. */
#include "runtime/sampler/adopted/pulse-clocks.h"
#include "runtime/sampler/signals.h"
#include "runtime/sampler/system/handler-unix.h"
#include "runtime/sampler/system/proc-linux.h"
#include "runtime/support/lock.h"
#include "runtime/support/system.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    NS_PER_SECOND = 1000000000,
    SHORTEST_SLICE_NS = 100000,
    MOVE_PERIOD_NS = 50000000,
    CROWD_PERIOD_NS = 20000000
};

struct target {
    pid_t process, thread;
    clockid_t clock;
    bool has_timer;
    timer_t timer;
};

const uint64_t timer_coarseness_ns = 0;

static void (*timer_routine)(void);
static uint64_t woke_ns;

/* ---- The sampler thread ---- */

/* Since Linux 6.12 a thread with a short slice gets a busy CPU as soon as it wakes. It takes no privilege
 * and gives no larger share. glibc declares neither the call nor its argument. */
static void ask_for_short_slices(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        (attributes.policy != SCHED_OTHER && attributes.policy != SCHED_BATCH &&
         attributes.policy != SCHED_IDLE))
        return;
    /* Under the other two a thread that wakes never displaces one that runs. */
    attributes.policy = SCHED_OTHER;
    attributes.runtime = SHORTEST_SLICE_NS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void *timer_main(void *unused)
{
    prctl(PR_SET_NAME, "lapse sampler");
    prctl(PR_SET_TIMERSLACK, 1UL);
    ask_for_short_slices();
    proc_prepare();
    timer_routine();
    return unused;
}

/* A real-time thread keeps its CPU from others of its own priority, which is the most that the sampler
 * thread inherits. */
static void outrank_creator(pthread_t thread)
{
    struct sched_param parameters;
    int policy = sched_getscheduler(0) & ~SCHED_RESET_ON_FORK;
    if ((policy != SCHED_FIFO && policy != SCHED_RR) || sched_getparam(0, &parameters) != 0)
        return;
    parameters.sched_priority++;
    pthread_setschedparam(thread, policy, &parameters);
}

bool timer_thread_start(void (*run)(void))
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    timer_routine = run;
    pthread_t thread;
    int error = pthread_create(&thread, NULL, timer_main, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error) {
        errno = error;
        return false;
    }
    outrank_creator(thread);
    pthread_detach(thread);
    return true;
}

/* A thread that shares its CPU with the sampler thread pauses three times as long, and the scheduler
 * leaves the two together whenever the other CPUs are not idle. */
static void leave_sampled_cpu(void)
{
    static uint64_t moved_ns;
    int cpu = sched_getcpu();
    if (atomic_exchange(&handler_last_cpu, -1) != cpu || cpu < 0 || woke_ns - moved_ns < MOVE_PERIOD_NS)
        return;
    moved_ns = woke_ns;
    proc_leave_cpu(cpu);
}

void timer_sleep_until(uint64_t deadline_ns)
{
    const struct timespec deadline = timespec_of(deadline_ns);
    lock_drop(LOCK_SAMPLER);
    leave_sampled_cpu();
    syscall(SYS_futex, &timer_is_woken, FUTEX_WAIT_BITSET_PRIVATE, 0,
            deadline_ns == TIMER_NEVER ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
    woke_ns = system_now_ns();
    lock_take(LOCK_SAMPLER);
    timer_is_woken = 0;
}

/* The count is the whole system's, so a process that is kept to a few of its CPUs errs towards yes. */
bool timer_is_crowded(void)
{
    static uint64_t looked_ns;
    static bool is_crowded;
    cpu_set_t allowed;
    if (woke_ns - looked_ns >= CROWD_PERIOD_NS && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        looked_ns = woke_ns;
        is_crowded = proc_runnable_threads() > CPU_COUNT(&allowed);
    }
    return is_crowded;
}

/* ---- Interruptions ---- */

static bool is_ours(const struct sigaction *action)
{
    return action->sa_flags & SA_SIGINFO && action->sa_sigaction == handler_on_signal;
}

/* The host's alternate stack may be too small for the handler, so it is used only if the host's own action
 * asks for it. Go's does, and cannot run anywhere else. */
bool signals_enable(void)
{
    struct sigaction action = {.sa_sigaction = handler_on_signal, .sa_flags = SA_SIGINFO | SA_RESTART},
                     current;
    sigfillset(&action.sa_mask);
    if (sigaction(HANDLER_SIGNAL, NULL, &current) != 0)
        return false;
    if (!is_ours(&current))
        handler_previous = current;
    action.sa_flags |= handler_previous.sa_flags & SA_ONSTACK;
    return sigaction(HANDLER_SIGNAL, &action, NULL) == 0;
}

/* Going back to an action that ignores the signal is what discards those that are pending. */
void signals_disable(void)
{
    struct sigaction current;
    if (sigaction(HANDLER_SIGNAL, NULL, &current) == 0 && is_ours(&current))
        sigaction(HANDLER_SIGNAL, &handler_previous, NULL);
}

/* The kernel delivers on the way back from any system call. */
void signals_deliver_pending(void)
{
    syscall(SYS_getppid);
}

/* ---- Targets ---- */

static void identify(target *self)
{
    *self = (target){.process = getpid(), .thread = gettid()};
    pthread_getcpuclockid(pthread_self(), &self->clock);
}

target *target_open(struct sampled_thread *owner)
{
    (void)owner; /* the handler finds it in thread_self */
    target *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    identify(self);
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, HANDLER_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
    return self;
}

void target_close(target *self)
{
    if (self)
        target_watch(self, 0);
    free(self);
}

void target_reset_in_child(target *self)
{
    identify(self);
}

uint64_t target_cpu_ns(target *self)
{
    struct timespec used = {0};
    clock_gettime(self->clock, &used);
    return (uint64_t)used.tv_sec * NS_PER_SECOND + (uint64_t)used.tv_nsec;
}

void target_interrupt(const target *self)
{
    siginfo_t info;
    memset(&info, 0, sizeof info);
    info.si_signo = HANDLER_SIGNAL;
    info.si_code = SI_QUEUE;
    info.si_value.sival_ptr = &handler_previous;
    syscall(SYS_rt_tgsigqueueinfo, self->process, self->thread, HANDLER_SIGNAL, &info);
}

/* The kernel fires a timer on a thread's CPU clock as that thread returns to user code. */
void target_watch(target *self, uint64_t period_ns)
{
    if (!period_ns && self->has_timer) {
        timer_delete(self->timer);
        self->has_timer = false;
    } else if (period_ns && !self->has_timer) {
        self->has_timer = pulse_timer_start(self->clock, self->thread, HANDLER_SIGNAL, &handler_previous,
                                            period_ns, &self->timer);
    }
}

bool alarms_open(const target *self, alarm_id *alarms, int count)
{
    for (int i = 0; i < count; i++)
        if (!pulse_timer_create(CLOCK_MONOTONIC, self->thread, HANDLER_SIGNAL, &handler_previous,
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

target_status target_observe(const target *self)
{
    return proc_observe(self->thread, woke_ns);
}

bool target_blocked_registers(const target *self, cpu_registers *registers)
{
    return proc_blocked_registers(self->thread, registers);
}
