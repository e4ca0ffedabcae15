/* Files are opened by raw system calls. The C library's wrappers may cancel the thread, and sanitizers keep
 * one account of descriptors for the whole process, though the sampler thread has a table of its own. */
#include "runtime/process/threads.h"
#include "runtime/support/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TEXT_BYTES = 1024, LISTING_BYTES = 8192 };
/* From when one thread stops running to when the next has read a clock, with room to spare. */
enum { SWITCH_NS = 15000 };
/* The scheduler's clock leaves out interrupts and what a hypervisor takes. */
enum { CLOCK_ERROR_NS = 100000 };
enum { STAT_CPU = 39 };

static bool read_file(const char *path, char text[TEXT_BYTES])
{
    const long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const long length = syscall(SYS_read, file, text, TEXT_BYTES - 1);
    syscall(SYS_close, file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* Returns the length. Our own id may mean nothing to a /proc that was mounted in another namespace. */
static int write_task_directory(const profiled_process *process, char path[TEXT_BYTES])
{
    return process->is_own ? sprintf(path, "/proc/self/task") : sprintf(path, "/proc/%d/task", process->id);
}

static bool read_thread_file(const profiled_process *process, pid_t thread, const char *name,
                             char text[TEXT_BYTES])
{
    sprintf(text + write_task_directory(process, text), "/%d/%s", thread, name);
    return read_file(text, text);
}

/* ---- Parsing ---- */

/* The second field is the name, in parentheses, and may hold anything. */
uint64_t thread_stat_field(const char *text, int position)
{
    const char *field = strrchr(text, ')');
    for (int i = 2; field && i < position; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoumax(field, NULL, 10) : 0;
}

bool thread_parse_status(const char *text, thread_status *status)
{
    const char *name = strchr(text, '('), *name_end = strrchr(text, ')');
    if (!name || !name_end || !name_end[1])
        return false;
    status->state = name_end[2];
    snprintf(status->name, sizeof status->name, "%.*s", (int)(name_end - name - 1), name + 1);
    status->cpu = (int)thread_stat_field(name_end, STAT_CPU);
    return true;
}

bool thread_parse_times(const char *text, thread_times *times)
{
    char *next;
    times->cpu_ns = strtoumax(text, &next, 10);
    times->runnable_ns = strtoumax(next, &next, 10);
    times->context_switches = strtoumax(next, &next, 10);
    return next != text;
}

/* The file says "running", or has the call's number, its arguments unless that is -1, and then sp and pc. */
bool thread_parse_call(const char *text, blocked_call *call)
{
    char *next;
    *call = (blocked_call){.number = strtoimax(text, &next, 10)};
    for (size_t i = 0; call->number >= 0 && i < sizeof call->arguments / sizeof *call->arguments; i++)
        call->arguments[i] = strtoumax(next, &next, 16);
    call->sp = strtoumax(next, &next, 16);
    call->pc = strtoumax(next, &next, 16);
    return next != text;
}

/* The file gives it in milliseconds, with six decimals. */
uint64_t thread_parse_ran_until(const char *text)
{
    const char *line = strstr(text, "\nse.exec_start "), *colon = line ? strchr(line, ':') : NULL;
    char *fraction;
    if (!colon)
        return 0;
    const uint64_t milliseconds = strtoumax(colon + 1, &fraction, 10);
    return *fraction == '.' ? milliseconds * 1000000 + strtoumax(fraction + 1, NULL, 10) : 0;
}

/* ---- One thread ---- */

bool thread_read_status(const profiled_process *process, pid_t thread, thread_status *status)
{
    char text[TEXT_BYTES];
    return read_thread_file(process, thread, "stat", text) && thread_parse_status(text, status);
}

bool thread_read_times(const profiled_process *process, pid_t thread, thread_times *times)
{
    char text[TEXT_BYTES];
    return read_thread_file(process, thread, "schedstat", text) && thread_parse_times(text, times) &&
           times->context_switches != 0;
}

bool thread_read_blocked(const profiled_process *process, pid_t thread, uintptr_t *sp, uintptr_t *pc)
{
    char text[TEXT_BYTES];
    blocked_call call;
    if (!read_thread_file(process, thread, "syscall", text) || !thread_parse_call(text, &call))
        return false;
    *sp = call.sp;
    *pc = call.pc;
    return true;
}

static uint64_t read_ran_until(const profiled_process *process, pid_t thread)
{
    char text[TEXT_BYTES];
    return read_thread_file(process, thread, "sched", text) ? thread_parse_ran_until(text) : 0;
}

bool thread_stopped_as_caller_woke(uint64_t ran_until_ns, uint64_t woke_ns)
{
    static uint64_t known_for_ns, woke_on_cpu_clock_ns;
    if (known_for_ns != woke_ns) {
        known_for_ns = woke_ns;
        system_own_cpu_ns(); /* brings the caller's figure up to date */
        const uint64_t awake_ns = system_now_ns() - woke_ns, own_ns = read_ran_until(&own_process, gettid());
        woke_on_cpu_clock_ns = own_ns > awake_ns ? own_ns - awake_ns : 0;
    }
    return !woke_on_cpu_clock_ns || (ran_until_ns + SWITCH_NS >= woke_on_cpu_clock_ns &&
                                     ran_until_ns <= woke_on_cpu_clock_ns + CLOCK_ERROR_NS);
}

bool thread_ran_until_caller_woke(const profiled_process *process, pid_t thread, uint64_t woke_ns)
{
    return thread_stopped_as_caller_woke(read_ran_until(process, thread), woke_ns);
}

/* ---- All threads ---- */

/* A directory has two links, and one more for each directory in it. */
size_t threads_count(const profiled_process *process)
{
    char path[TEXT_BYTES];
    struct stat status;
    write_task_directory(process, path);
    return stat(path, &status) == 0 && status.st_nlink > 2 ? status.st_nlink - 2 : 0;
}

void threads_for_each(const profiled_process *process, size_t skipped,
                      void (*action)(pid_t thread, void *data), void *data)
{
    _Alignas(struct dirent64) char listing[LISTING_BYTES];
    write_task_directory(process, listing);
    const long directory = syscall(SYS_openat, AT_FDCWD, listing, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return;
    if (skipped) /* the first two entries are . and .. */
        syscall(SYS_lseek, directory, skipped + 2, SEEK_SET);
    for (long size; (size = syscall(SYS_getdents64, directory, listing, sizeof listing)) > 0;) {
        for (long at = 0; at < size; at += ((const struct dirent64 *)(listing + at))->d_reclen) {
            const pid_t thread = (pid_t)strtol(listing + at + offsetof(struct dirent64, d_name), NULL, 10);
            if (thread)
                action(thread, data);
        }
    }
    syscall(SYS_close, directory);
}

/* Their number is the one before the slash. */
bool threads_outnumber_cpus(void)
{
    char text[TEXT_BYTES], *slash = read_file("/proc/loadavg", text) ? strchr(text, '/') : NULL;
    const char *space = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
    cpu_set_t allowed;
    return space && sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
           strtol(space, NULL, 10) > CPU_COUNT(&allowed);
}
