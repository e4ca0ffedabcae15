#include "integrations/lua/ending.h"
#include "runtime/api/lapse.h"

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* After MOST_WAITING_TICKS the report is tried wherever the thread is. After MOST_TICKS the process ends,
 * even if the report is stuck, as it may be on a full pipe. */
enum { TICK_NS = 1000000, MOST_WAITING_TICKS = 5000, MOST_TICKS = 10000 };
/* This much CPU time without a safe point shows that the thread is in a long C function. */
enum { LONG_CALL_US = 5000 };

static const int SIGNALS[] = {SIGTERM, SIGHUP};

/* Where the thread was at a tick. */
typedef struct {
    uintptr_t pc;
    long sleeps, cpu_us;
} sighting;

typedef struct {
    uintptr_t inside, start, end;
} segment;

static struct {
    ending_actions actions;
    pid_t process, thread;
    segment allocator, c_library;
    atomic_int signal; /* the first that came, or zero */
    atomic_int ticks, postponements;
    atomic_bool is_reporting;
    sighting first, latest;
} ending;

static void on_signal(int number, siginfo_t *info, void *context);

static bool has_our_handler(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

static void set_blocked(int how, int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(how, &set, NULL);
}

static void end_by(int number)
{
    signal(number, SIG_DFL);
    set_blocked(SIG_UNBLOCK, number);
    raise(number);
}

/* The timer's signal must get through, and a closed pipe must not change how the process ends. */
static void report_and_end(void)
{
    if (atomic_exchange(&ending.is_reporting, true))
        return;
    set_blocked(SIG_BLOCK, SIGPIPE);
    set_blocked(SIG_UNBLOCK, ending.signal);
    ending.actions.report();
    end_by(ending.signal);
}

static void start_ticks(int number)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
    const struct itimerspec ticks = {{.tv_nsec = TICK_NS}, {.tv_nsec = TICK_NS}};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 || timer_settime(timer, 0, &ticks, NULL) != 0)
        end_by(number);
}

static sighting look_at_thread(const void *context)
{
    lapse_entry innermost[2] = {{0}};
    struct rusage usage = {0};
    lapse_backtrace(NULL, context, LAPSE_BACKTRACE_NO_MARKERS, innermost, 2, NULL);
    getrusage(RUSAGE_THREAD, &usage);
    return (sighting){innermost[0].value, usage.ru_nvcsw,
                      (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
                          usage.ru_stime.tv_usec};
}

static bool holds(segment code, uintptr_t address)
{
    return address >= code.start && address < code.end;
}

static bool is_safe_to_report(sighting now)
{
    const bool is_blocked = now.pc == ending.latest.pc && now.sleeps > ending.latest.sleeps;
    const bool is_in_long_call = now.cpu_us - ending.first.cpu_us > LONG_CALL_US &&
                                 !holds(ending.allocator, now.pc) && !holds(ending.c_library, now.pc);
    return is_blocked || is_in_long_call || ending.ticks > MOST_WAITING_TICKS;
}

static void on_own_thread(const void *context)
{
    if (ending.is_reporting || ending.postponements || ending.actions.is_busy())
        return;
    const sighting now = look_at_thread(context);
    if (!ending.first.pc)
        ending.first = now;
    else if (is_safe_to_report(now))
        report_and_end();
    ending.latest = now;
    ending.actions.request_safe_point();
}

/* A handler that the program set later may call this one, and does not expect it to end the process. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    const int saved_errno = errno;
    int none = 0;
    if (!has_our_handler(number))
        return;
    if (getpid() != ending.process)
        end_by(number);
    if (atomic_compare_exchange_strong(&ending.signal, &none, number))
        start_ticks(number);
    if (info->si_code == SI_TIMER)
        ending.ticks += 1 + info->si_overrun;
    if (ending.ticks > MOST_TICKS)
        end_by(ending.signal);
    if (gettid() == ending.thread)
        on_own_thread(context);
    else if (tgkill(ending.process, ending.thread, number) != 0)
        end_by(ending.signal);
    errno = saved_errno;
}

static int find_segment(struct dl_phdr_info *image, size_t size, void *wanted)
{
    (void)size;
    segment *found = wanted;
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const uintptr_t start = image->dlpi_addr + image->dlpi_phdr[i].p_vaddr;
        const segment candidate = {found->inside, start, start + image->dlpi_phdr[i].p_memsz};
        if (image->dlpi_phdr[i].p_type == PT_LOAD && holds(candidate, found->inside))
            *found = candidate;
    }
    return found->end != 0;
}

static segment segment_of(uintptr_t address)
{
    segment found = {.inside = address};
    dl_iterate_phdr(find_segment, &found);
    return found;
}

/* The kernel discards these signals for a process with the id 1, unless it has a handler. */
void ending_watch(ending_actions actions)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART}, earlier;
    sigfillset(&action.sa_mask);
    ending.actions = actions;
    ending.process = getpid();
    ending.thread = gettid();
    ending.allocator = segment_of((uintptr_t)malloc);
    ending.c_library = segment_of((uintptr_t)getrusage);
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS && ending.process != 1; i++)
        if (sigaction(SIGNALS[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
            sigaction(SIGNALS[i], &action, NULL);
}

void ending_reach(void)
{
    if (ending.signal && gettid() == ending.thread && !ending.postponements)
        report_and_end();
}

void ending_postpone(void)
{
    ending.postponements++;
}

void ending_resume(void)
{
    ending.postponements--;
    ending_reach();
}

void ending_unwatch(void)
{
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS && !ending.signal; i++)
        if (has_our_handler(SIGNALS[i]))
            signal(SIGNALS[i], SIG_DFL);
}
