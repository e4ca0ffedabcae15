#include "runtime/sampler/system/proc-linux.h"
#include "runtime/support/lock.h"
#include "runtime/support/system.h"
#include "runtime/unwind/resolve.h"
#include "runtime/unwind/rule-cache.h"
#include "runtime/unwind/rules.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PROC_TEXT_SIZE = 1024 };
/* In /proc/PID/stat, counted from the state. */
enum { FIELDS_TO_PROCESSOR = 36 };
/* From when one thread stops running to when the next has read a clock, with room to spare. */
enum { SWITCH_NS = 15000 };

static bool has_own_descriptors;

void proc_prepare(void)
{
    has_own_descriptors = close_range(0, ~0U, CLOSE_RANGE_UNSHARE) == 0;
}

static bool read_file(const char *path, char text[PROC_TEXT_SIZE])
{
    /* Not the wrappers: sanitizers keep one account of descriptors for the whole process. */
    long file = has_own_descriptors ? syscall(SYS_openat, AT_FDCWD, path, O_RDONLY) : -1;
    if (file < 0)
        return false;
    long length = syscall(SYS_read, file, text, PROC_TEXT_SIZE - 1);
    syscall(SYS_close, file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool read_proc(pid_t thread, const char *name, char text[PROC_TEXT_SIZE])
{
    snprintf(text, PROC_TEXT_SIZE, "/proc/self/task/%d/%s", thread, name);
    return read_file(text, text);
}

/* It is the number before the slash. */
long proc_runnable_threads(void)
{
    char text[PROC_TEXT_SIZE], *slash = read_file("/proc/loadavg", text) ? strchr(text, '/') : NULL;
    const char *space = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
    return space ? strtol(space, NULL, 10) : 0;
}

/* The time, on its CPU's own clock, up to which a thread has run. Zero on a kernel that does not say. */
static uint64_t ran_until_ns(pid_t thread)
{
    char text[PROC_TEXT_SIZE], *fraction;
    const char *line = read_proc(thread, "sched", text) ? strstr(text, "\nse.exec_start ") : NULL;
    const char *colon = line ? strchr(line, ':') : NULL;
    if (!colon)
        return 0;
    uint64_t milliseconds = strtoumax(colon + 1, &fraction, 10);
    return *fraction == '.' ? milliseconds * 1000000 + strtoumax(fraction + 1, NULL, 10) : 0;
}

/* For a thread that is queued on the caller's CPU. One that lost the CPU earlier must not count as
 * running, or time would pile up on the places where threads are preempted. */
static bool ran_until(pid_t thread, uint64_t woke_ns)
{
    static uint64_t known_for_ns, woke_on_cpu_clock_ns;
    if (known_for_ns != woke_ns) {
        known_for_ns = woke_ns;
        system_own_cpu_ns(); /* brings this thread's figure up to date */
        uint64_t awake_ns = system_now_ns() - woke_ns, own_ns = ran_until_ns(gettid());
        woke_on_cpu_clock_ns = own_ns > awake_ns ? own_ns - awake_ns : 0;
    }
    return ran_until_ns(thread) + SWITCH_NS >= woke_on_cpu_clock_ns;
}

target_status proc_observe(pid_t thread, uint64_t woke_ns)
{
    char text[PROC_TEXT_SIZE];
    /* The thread's name comes before the state, in parentheses, and may hold anything. */
    const char *field = read_proc(thread, "stat", text) ? strrchr(text, ')') : NULL;
    if (!field || !field[1])
        return TARGET_UNKNOWN;
    field += 2;
    if (*field != 'R')
        return *field == 'D' ? TARGET_IN_DISK_WAIT : TARGET_BLOCKED;
    for (int i = 0; field && i < FIELDS_TO_PROCESSOR; i++)
        field = strchr(field + 1, ' ');
    return field && strtol(field, NULL, 10) == sched_getcpu() && ran_until(thread, woke_ns) ? TARGET_DISPLACED
                                                                                            : TARGET_READY;
}

/* The file says "running", or ends with the stack pointer and the pc. */
bool proc_parse_registers(char *text, cpu_registers *registers)
{
    char *pc = strrchr(text, ' ');
    if (!pc)
        return false;
    *pc++ = '\0';
    const char *sp = strrchr(text, ' ');
    if (!sp)
        return false;
    *registers = (cpu_registers){0};
    registers->value[CPU_SP] = strtoumax(sp, NULL, 16);
    registers->value[CPU_PC] = strtoumax(pc, NULL, 16);
    return true;
}

static bool rule_at(uintptr_t address, unwind_rule *rule)
{
    return rule_cache_find(address, rule) || resolve_rule(address, rule);
}

static bool function_at(uintptr_t address, address_range *extent)
{
    lock_take(LOCK_CODE);
    const code_record *code = code_find(address);
    bool found = code && rules_function_extent(code, address, extent);
    lock_drop(LOCK_CODE);
    return found;
}

const process_view proc_own_view = {system_read, code_at, rule_at, function_at};

bool proc_blocked_registers(pid_t thread, cpu_registers *registers)
{
    char text[PROC_TEXT_SIZE];
    if (!read_proc(thread, "syscall", text) || !proc_parse_registers(text, registers))
        return false;
    blocked_find_frame_pointer(registers, &proc_own_view);
    return true;
}

void proc_leave_cpu(int cpu)
{
    cpu_set_t allowed, others;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    others = allowed;
    CPU_CLR(cpu, &others);
    if (CPU_COUNT(&others) && sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
