/* A recorded process and its threads, from start to end. */
#include "runtime/recorder/recorded.h"
#include "runtime/api/lapse_recorder.h"
#include "runtime/process/threads.h"
#include "runtime/sampler/cpu-clocks.h"
#include "runtime/support/clock.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Where the stack pointer stood when the kernel started the program. */
extern void *__libc_stack_end;

/* The frames with which the C library starts a thread lie within this of the first function's. */
enum { STARTING_FRAMES_BYTES = 1024 };
/* No guard page lies this near the top of a stack. */
enum { FIRST_FRAMES_BYTES = 4096 };
/* For a first thread whose stack has no limit. */
enum { LARGEST_STACK = 1 << 30 };
/* perf's signals are queued, and it sends SIGIO for one that cannot be. Each timer holds a place in that
 * queue, so the timers may take only half of it. */
enum { FEWEST_QUEUED_SIGNALS = 1024 };
/* For other threads to leave the handler before a filter applies to them. */
enum { SETTLING_NS = 20000000 };

static int segment;
static relay_thread process_facts;
static bool uses_perf;
static _Atomic uint64_t living_threads;
static uint64_t most_timers;

/* ---- The signal, which the C library's calls refuse to name ---- */

typedef struct {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} kernel_action;

static kernel_action action;

static long swap_action(int number, const kernel_action *next, kernel_action *previous)
{
    return syscall(SYS_rt_sigaction, number, next, previous, sizeof next->mask);
}

static void take_signal(void)
{
    kernel_action current;
    if (swap_action(LAPSE_RECORDED_SIGNAL, NULL, &current) != 0 || current.handler == recorded_on_signal)
        return;
    if (current.flags & SA_SIGINFO)
        recorded_library_handler = current.handler;
    swap_action(LAPSE_RECORDED_SIGNAL, &action, NULL);
}

/* The action needs the C library's way back from a handler, so it is first set for a signal that nothing
 * sends. */
static bool prepare_action(void)
{
    const struct sigaction wanted = {.sa_handler = SIG_DFL, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    kernel_action kept;
    bool is_ready = swap_action(SIGSTKFLT, NULL, &kept) == 0 && sigaction(SIGSTKFLT, &wanted, NULL) == 0 &&
                    swap_action(SIGSTKFLT, &kept, &action) == 0;
    action.handler = recorded_on_signal;
    action.mask = UINT64_MAX;
    return is_ready;
}

static const uint64_t SIGNAL_MASK = UINT64_C(1) << (LAPSE_RECORDED_SIGNAL - 1);

static void unblock_signal(void)
{
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &SIGNAL_MASK, NULL, sizeof SIGNAL_MASK);
}

/* Signals that are pending would all be charged to the place at which they were let through. */
static void drop_pending_signals(void)
{
    while (syscall(SYS_rt_sigtimedwait, &SIGNAL_MASK, NULL, &(struct timespec){0}, sizeof SIGNAL_MASK) > 0)
        recorded_self.facts.lost_cpu_ns = system_own_cpu_ns();
}

/* ---- Threads ---- */

/* The recorder cannot ask about a thread that has ended, and may not have run while it lived. */
static void send_clocks(relay_kind kind)
{
    draft news;
    thread_times times;
    const profiled_process own = {.is_own = true}; /* own_process would link in the registry of code */
    if (recorded_relay->mode == LAPSE_MODE_WALL && thread_read_times(&own, gettid(), &times))
        recorded_self.facts.ready_ns = times.runnable_ns;
    recorded_read_name();
    if (draft_begin(&news, kind, system_own_cpu_ns(), 0))
        draft_send(&news, 0);
}

static void start_clocks(void)
{
    recorded_thread *self = &recorded_self;
    const uint64_t interval_ns = recorded_relay->interval_ns;
    if (recorded_relay->is_closed || living_threads > most_timers)
        return;
    self->facts.clock = LAPSE_CLOCK_PERF;
    if (uses_perf)
        self->perf_page =
            perf_clock_start(self->facts.thread, LAPSE_RECORDED_SIGNAL, perf_clock_period_ns(interval_ns));
    if (self->perf_page)
        cpu_clock_kernel_advance_ns(&self->kernel_ns);
    else
        self->facts.clock = LAPSE_CLOCK_TIMER;
    self->has_timer =
        cpu_timer_start(CLOCK_THREAD_CPUTIME_ID, self->facts.thread, LAPSE_RECORDED_SIGNAL, &recorded_relay,
                        self->perf_page ? SHORTEST_KERNEL_TICK_NS : interval_ns, &self->timer);
}

static void begin_thread(address_range stack, bool ran_loader)
{
    recorded_self = (recorded_thread){.facts = process_facts, .uncopied_ns = INT64_MAX};
    recorded_self.readable_from =
        stack.high - stack.low > FIRST_FRAMES_BYTES ? stack.high - FIRST_FRAMES_BYTES : stack.high;
    relay_thread *facts = &recorded_self.facts;
    facts->stack = stack;
    facts->ran_loader = ran_loader;
    facts->began_ns = system_now_ns();
    facts->began_cpu_ns = system_own_cpu_ns();
    facts->thread = gettid();
    living_threads++;
    unblock_signal();
    start_clocks();
    send_clocks(RELAY_CLOCKS);
}

/* ---- Processes ---- */

/* The kernel gives the id of the segment's creator as zero in a namespace where it has none. */
static void begin_process(void)
{
    struct shmid_ds status = {0};
    struct rlimit queued = {0};
    if (shmctl(segment, IPC_STAT, &status) == 0)
        process_facts.in_our_pid_namespace = status.shm_cpid != 0;
    recorded_recorder = status.shm_cpid;
    if (recorded_relay->mode == LAPSE_MODE_WALL && status.shm_cpid)
        prctl(PR_SET_PTRACER, (unsigned long)status.shm_cpid);
    process_facts.process = getpid();
    process_facts.process_number = recorded_relay->next_number++;
    getrlimit(RLIMIT_SIGPENDING, &queued);
    uses_perf = recorded_relay->uses_perf && queued.rlim_cur >= FEWEST_QUEUED_SIGNALS;
    most_timers = queued.rlim_cur / 2;
    living_threads = 0;
}

/* A child inherits neither perf's mappings nor timers. Most soon exec, so its images wait for a sample. */
static void begin_child(void)
{
    if (recorded_is_confined)
        return;
    int saved_errno = errno;
    begin_process();
    recorded_images_reset_in_child();
    if (recorded_self.facts.thread) {
        begin_thread(recorded_self.facts.stack, false);
        if (recorded_relay->mode == LAPSE_MODE_WALL)
            recorded_list_images(false);
    }
    errno = saved_errno;
}

/* Not from pthread_getattr_np, which reads all of /proc/self/maps for this thread. */
static address_range first_stack(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    const uintptr_t top = (uintptr_t)__libc_stack_end;
    return (address_range){top - (limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK),
                           top + 2 * sizeof top};
}

/* A program that needs no library, such as Go's, replaces the thread pointer that the handler relies on. */
static bool program_needs_libraries(void)
{
    const ElfW(Dyn) *entry = _r_debug.r_map ? _r_debug.r_map->l_ld : NULL;
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != DT_NEEDED)
        entry++;
    return entry && entry->d_tag == DT_NEEDED;
}

static lapse_status attach(const char *address)
{
    char *rest = NULL;
    segment = (int)strtol(address, &rest, 10);
    if (*rest != ':')
        return LAPSE_ERROR_ARGUMENT;
    relay *shared = shmat(segment, NULL, 0);
    if (shared == MAP_FAILED)
        return LAPSE_ERROR_SYSTEM;
    if (shared->key != strtoull(rest + 1, NULL, 16) || shared->is_closed) {
        shmdt(shared);
        return LAPSE_ERROR_STATE;
    }
    madvise(shared, RELAY_BYTES, MADV_DONTDUMP);
    recorded_relay = shared;
    return LAPSE_OK;
}

lapse_status lapse_recorded_join(const char *address)
{
    if (!address || !*address)
        return LAPSE_ERROR_ARGUMENT;
    if (recorded_relay || gettid() != getpid() || !program_needs_libraries())
        return LAPSE_ERROR_STATE;
    lapse_status status = prepare_action() ? attach(address) : LAPSE_ERROR_SYSTEM;
    if (status != LAPSE_OK)
        return status;
    take_signal();
    pthread_atfork(NULL, NULL, begin_child);
    begin_process();
    begin_thread(first_stack(), true);
    recorded_list_images(false);
    return LAPSE_OK;
}

lapse_status lapse_recorded_add_thread(const void *outermost)
{
    address_range stack;
    if (!recorded_relay || recorded_is_confined || recorded_self.facts.thread)
        return LAPSE_ERROR_STATE;
    if (!system_stack_range(&stack))
        return LAPSE_ERROR_SYSTEM;
    if (range_holds(stack, (uintptr_t)outermost, STARTING_FRAMES_BYTES))
        stack.high = (uintptr_t)outermost + STARTING_FRAMES_BYTES;
    begin_thread(stack, false);
    return LAPSE_OK;
}

/* The signal would end a program that has no handler for it, so none may be left pending at an exec. */
static void leave(relay_kind kind)
{
    recorded_stop_clocks();
    unblock_signal();
    send_clocks(kind);
}

/* Not so in the child of a vfork. */
static bool is_recorded_thread(void)
{
    return recorded_self.facts.thread && recorded_self.facts.thread == gettid();
}

/* The timer has its own place in the queue of signals. */
static bool give_up_perf(void)
{
    if (recorded_self.facts.clock != LAPSE_CLOCK_PERF)
        return false;
    recorded_stop_perf();
    drop_pending_signals();
    recorded_self.facts.clock = LAPSE_CLOCK_TIMER;
    return true;
}

/* The clocks of other threads go on, but their handler returns at once. */
static void confine(void)
{
    if (is_recorded_thread())
        leave(RELAY_END);
    recorded_is_confined = true;
    if (living_threads > 1)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = SETTLING_NS}, NULL);
}

static void note_for_thread(lapse_recorded_event event)
{
    switch (event) {
    case LAPSE_RECORDED_LOADED:
        recorded_list_images(true);
        break;
    case LAPSE_RECORDED_BLOCKED:
        unblock_signal();
        break;
    case LAPSE_RECORDED_JUMPING:
        drop_pending_signals();
        unblock_signal();
        break;
    case LAPSE_RECORDED_EXECUTING:
        leave(RELAY_EXEC);
        break;
    case LAPSE_RECORDED_NOT_EXECUTED:
        start_clocks();
        break;
    case LAPSE_RECORDED_EXITING:
        send_clocks(RELAY_CLOCKS);
        break;
    default:
        take_signal(); /* a thread that cancels itself may not return from the call */
        leave(RELAY_END);
        recorded_self.facts.thread = 0;
        living_threads--;
    }
}

lapse_status lapse_recorded_note(lapse_recorded_event event)
{
    if ((unsigned)event > LAPSE_RECORDED_CONFINING)
        return LAPSE_ERROR_ARGUMENT;
    if (!recorded_relay || recorded_is_confined)
        return LAPSE_ERROR_STATE;
    lapse_status status = LAPSE_OK;
    int saved_errno = errno;
    if (event == LAPSE_RECORDED_UNLOADING)
        recorded_images_freeze();
    else if (event == LAPSE_RECORDED_UNLOADED)
        recorded_images_thaw();
    else if (event == LAPSE_RECORDED_CANCELLED)
        take_signal();
    else if (event == LAPSE_RECORDED_CONFINING)
        confine();
    else if (event == LAPSE_RECORDED_OVERFLOWED)
        status = is_recorded_thread() && give_up_perf() ? LAPSE_OK : LAPSE_ERROR_STATE;
    else if (is_recorded_thread())
        note_for_thread(event);
    errno = saved_errno;
    return status;
}
