#include "runtime/vm/ending.h"

#include "runtime/vm/clock.h"
#include "runtime/vm/thread.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* How long to wait for other threads to leave a section, in milliseconds. An orderly end waits for output
 * without limit, since a pipe's reader may be slow. */
enum {
    NO_LIMIT = -1,
    SIGNAL_WAIT_MS = 1000,
    LOADING_WAIT_MS = 10000,
    FOREIGN_WAIT_MS = 100,
    STOP_WAIT_MS = 2000
};

/* A thread adds itself to `inside` and then reads `closed_by`. The closing thread sets `closed_by` and then
 * reads `inside`. So at least one of the two sees the other. */
typedef struct {
    _Atomic unsigned inside;
    const void *_Atomic closed_by; /* the closing thread's `depths`, or null */
} Gate;

static Gate gates[SECTION_COUNT];
/* How deep this thread is in each kind of section. The address also identifies the thread. */
static _Thread_local volatile unsigned depths[SECTION_COUNT];
static _Thread_local bool has_begun;
static EndingHook *_Atomic hooks;
static pid_t first_process;
/* Null if the process exits before it has started the runtime. */
static void (*write_out_streams)(void);

static _Noreturn void sleep_for_good(void)
{
    for (Section section = 0; section < SECTION_COUNT; section++)
        if (depths[section]) {
            depths[section] = 0;
            gates[section].inside--;
        }
    for (;;)
        pause();
}

/* Such a child inherits the gates, but not the threads that closed them or are inside. */
static bool is_forked(void)
{
    return getpid() != first_process;
}

static const void *self(void)
{
    return (const void *)depths;
}

/* A signal handler on this thread may see it counted in while its depth is zero, but never the reverse. */
void ending_enter(Section section)
{
    if (depths[section]) {
        depths[section]++;
        return;
    }
    gates[section].inside++;
    depths[section] = 1;
    const void *closer = gates[section].closed_by;
    if (closer && closer != self() && !is_forked())
        sleep_for_good();
}

void ending_leave(Section section)
{
    if (--depths[section] == 0)
        gates[section].inside--;
}

bool ending_is_inside(Section section)
{
    return depths[section] > 0;
}

void ending_stop_if_foreign(void)
{
    if (ending_is_inside(SECTION_FOREIGN))
        sleep_for_good();
}

/* False if another thread is still inside. */
static bool wait_for_others(Section section, int limit_ms)
{
    const uint64_t start = clock_nanoseconds();
    while (gates[section].inside > (ending_is_inside(section) ? 1 : 0)) {
        bool is_late = limit_ms != NO_LIMIT && (clock_nanoseconds() - start) / 1000000 >= (uint64_t)limit_ms;
        if (is_late || is_forked())
            return false;
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    return true;
}

static bool close_section(Section section, int limit_ms)
{
    gates[section].closed_by = self();
    return wait_for_others(section, limit_ms);
}

bool ending_is_mine(void)
{
    return has_begun;
}

void ending_begin(void)
{
    const void *closer = NULL;
    if (atomic_compare_exchange_strong(&gates[SECTION_OUTPUT].closed_by, &closer, self()))
        wait_for_others(SECTION_OUTPUT, NO_LIMIT);
    else if (closer != self() && !is_forked())
        sleep_for_good();
    has_begun = true;
}

void ending_take_over(void)
{
    close_section(SECTION_OUTPUT, SIGNAL_WAIT_MS);
}

void ending_add_hook(EndingHook *hook)
{
    hook->next = hooks;
    while (!atomic_compare_exchange_weak(&hooks, &hook->next, hook))
        continue;
}

static void run_hooks(void *data)
{
    int *status = data;
    for (const EndingHook *hook = hooks; hook && !is_forked(); hook = hook->next)
        *status = hook->run(*status);
}

static _Noreturn void exit_without_handlers(int status)
{
    os_limit_exit(status);
    fflush(NULL);
    _exit(status);
}

static void stop_if_other(Thread *thread, void *unused)
{
    (void)unused;
    if (thread != current_thread && thread->has_handle)
        os_stop_foreign_call(thread->handle);
}

/* A ccall that does not return is stopped where it is, before an exit handler can destroy what it uses.
 * Holding the locks of C's standard streams keeps it from being stopped halfway through a write to them. */
static bool stop_foreign_calls(int status)
{
    if (close_section(SECTION_FOREIGN, FOREIGN_WAIT_MS) || os_exit_stops_threads)
        return true;
    if (is_forked())
        return false;
    os_hold_standard_streams();
    os_limit_exit(status);
    threads_visit(stop_if_other, NULL);
    return wait_for_others(SECTION_FOREIGN, STOP_WAIT_MS);
}

/* Loading is closed before the hooks run, because one of them may close something that a compilation needs.
 */
int ending_prepare(int status)
{
    static bool prepared;
    ending_begin();
    if (prepared)
        return status;
    prepared = true;
    ending_enter(SECTION_OUTPUT);
    if (write_out_streams)
        write_out_streams();
    ending_leave(SECTION_OUTPUT);
    bool is_loading = !close_section(SECTION_LOADING, LOADING_WAIT_MS);
    fflush(stdout);
    thread_call_collected(run_hooks, &status);
    if (is_loading || !stop_foreign_calls(status))
        exit_without_handlers(status);
    return status;
}

/* For C code that calls `exit` where the executable cannot replace that function. The status is unknown. */
static void prepare_late(void)
{
    int status = ending_prepare(EXIT_FAILURE);
    if (status != EXIT_FAILURE)
        exit_without_handlers(status);
}

void ending_start(void (*write_out)(void))
{
    write_out_streams = write_out;
    first_process = getpid();
    atexit(prepare_late);
}
