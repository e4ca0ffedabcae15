/* Files are opened by raw system calls. The C library's wrappers may cancel the thread, and sanitizers keep
 * one account of descriptors for the whole process, though the sampler thread has a table of its own. */
#include "runtime/process/threads.h"
#include "runtime/support/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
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
/* In the file `stat`, counted from the state. */
enum { FIELDS_TO_CPU = 36 };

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

/* The name comes before the state, in parentheses, and may hold anything. */
bool thread_read_status(const profiled_process *process, pid_t thread, thread_status *status)
{
    char text[TEXT_BYTES];
    const char *name_end = read_thread_file(process, thread, "stat", text) ? strrchr(text, ')') : NULL;
    const char *name = name_end ? strchr(text, '(') : NULL;
    if (!name || !name_end[1])
        return false;
    const char *field = name_end + 2;
    status->state = *field;
    snprintf(status->name, sizeof status->name, "%.*s", (int)(name_end - name - 1), name + 1);
    for (int i = 0; field && i < FIELDS_TO_CPU; i++)
        field = strchr(field + 1, ' ');
    status->cpu = field ? (int)strtol(field, NULL, 10) : -1;
    return true;
}

void thread_parse_times(const char *text, thread_times *times)
{
    char *next;
    times->cpu_ns = strtoumax(text, &next, 10);
    times->runnable_ns = strtoumax(next, &next, 10);
    times->context_switches = strtoumax(next, &next, 10);
}

bool thread_read_times(const profiled_process *process, pid_t thread, thread_times *times)
{
    char text[TEXT_BYTES];
    if (!read_thread_file(process, thread, "schedstat", text))
        return false;
    thread_parse_times(text, times);
    return times->context_switches != 0;
}

/* The file says "running", or ends with the stack pointer and the pc. */
bool thread_read_blocked(const profiled_process *process, pid_t thread, uintptr_t *sp, uintptr_t *pc)
{
    char text[TEXT_BYTES],
        *last = read_thread_file(process, thread, "syscall", text) ? strrchr(text, ' ') : NULL;
    const char *before = last ? memrchr(text, ' ', (size_t)(last - text)) : NULL;
    if (!before)
        return false;
    *sp = strtoumax(before, NULL, 16);
    *pc = strtoumax(last, NULL, 16);
    return true;
}

/* The time, on the scheduler's clock of its CPU, up to which a thread has run. Zero if it is not known. The
 * file gives it in milliseconds, with six decimals. */
static uint64_t ran_until_ns(const profiled_process *process, pid_t thread)
{
    char text[TEXT_BYTES], *fraction;
    const char *line =
        read_thread_file(process, thread, "sched", text) ? strstr(text, "\nse.exec_start ") : NULL;
    const char *colon = line ? strchr(line, ':') : NULL;
    if (!colon)
        return 0;
    const uint64_t milliseconds = strtoumax(colon + 1, &fraction, 10);
    return *fraction == '.' ? milliseconds * 1000000 + strtoumax(fraction + 1, NULL, 10) : 0;
}

bool thread_ran_until_caller_woke(const profiled_process *process, pid_t thread, uint64_t woke_ns)
{
    static uint64_t known_for_ns, woke_on_cpu_clock_ns;
    if (known_for_ns != woke_ns) {
        known_for_ns = woke_ns;
        system_own_cpu_ns(); /* brings the caller's figure up to date */
        const uint64_t awake_ns = system_now_ns() - woke_ns, own_ns = ran_until_ns(&own_process, gettid());
        woke_on_cpu_clock_ns = own_ns > awake_ns ? own_ns - awake_ns : 0;
    }
    return ran_until_ns(process, thread) + SWITCH_NS >= woke_on_cpu_clock_ns;
}

/* A directory has two links, and one more for each directory in it. */
size_t threads_count(const profiled_process *process)
{
    char path[TEXT_BYTES];
    struct stat status;
    write_task_directory(process, path);
    return stat(path, &status) == 0 && status.st_nlink > 2 ? status.st_nlink - 2 : 0;
}

void threads_for_each(const profiled_process *process, void (*action)(pid_t thread, void *data), void *data)
{
    _Alignas(struct dirent64) char listing[LISTING_BYTES];
    write_task_directory(process, listing);
    const long directory = syscall(SYS_openat, AT_FDCWD, listing, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return;
    for (long size; (size = syscall(SYS_getdents64, directory, listing, sizeof listing)) > 0;) {
        for (long at = 0; at < size; at += ((const struct dirent64 *)(listing + at))->d_reclen) {
            const pid_t thread = (pid_t)strtol(listing + at + offsetof(struct dirent64, d_name), NULL, 10);
            if (thread)
                action(thread, data);
        }
    }
    syscall(SYS_close, directory);
}

/* It is the number before the slash. */
long threads_runnable_in_system(void)
{
    char text[TEXT_BYTES], *slash = read_file("/proc/loadavg", text) ? strchr(text, '/') : NULL;
    const char *space = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
    return space ? strtol(space, NULL, 10) : 0;
}
