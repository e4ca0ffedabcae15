/* Whether a process may be recorded, and if not, which setting refuses. Nothing here touches the process. */
#include "runtime/recorder/recorded.h"
#include "runtime/recorder/ring.h"
#include "runtime/recorder/stops.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <unistd.h>

enum { REASON_BYTES = 256 };

/* Zero if the system has no such setting. */
static long setting(const char *path)
{
    char text[32] = "";
    FILE *file = fopen(path, "re");
    if (file && !fgets(text, sizeof text, file))
        *text = '\0';
    if (file)
        fclose(file);
    return strtol(text, NULL, 10);
}

/* The kernel makes the same check for process_vm_readv as for PTRACE_SEIZE, with Yama's exceptions and those
 * of other security modules. A trial of the seizing itself would need a stop to undo it. No process has the
 * id INT_MAX, so only a filter can give another error for that. */
static bool may_stop(pid_t process, char reason[REASON_BYTES])
{
    const other_process memory = other_process_new(process);
    char byte;
    const bool is_refused = !other_process_read(&memory, 0, &byte, 1) && errno != EFAULT && errno != ESRCH;
    const long scope = setting("/proc/sys/kernel/yama/ptrace_scope");
    if (!stops_are_supported)
        sprintf(reason, "Lapse stops threads only on x86-64");
    else if (ptrace(PTRACE_INTERRUPT, INT_MAX, NULL, NULL) != 0 && errno != ESRCH)
        sprintf(reason, "a seccomp filter refuses ptrace (a container needs --cap-add SYS_PTRACE)");
    else if (is_refused && scope)
        sprintf(reason,
                "kernel.yama.ptrace_scope is %ld (0 allows ptrace; 1 allows it for a command that lapse "
                "starts, or after prctl(PR_SET_PTRACER))",
                scope);
    else if (is_refused)
        sprintf(reason,
                "the process forbids tracing, as one does that has changed its user (root may trace it)");
    else
        return true;
    return false;
}

static void explain_perf(int error, char reason[REASON_BYTES])
{
    const long paranoia = setting("/proc/sys/kernel/perf_event_paranoid");
    if (error == EACCES && paranoia > 2)
        sprintf(reason, "kernel.perf_event_paranoid is %ld (2 or less allows perf)", paranoia);
    else if (error == EPERM)
        sprintf(reason, "a seccomp filter refuses perf_event_open (a container needs --cap-add PERFMON)");
    else
        sprintf(reason, "perf_event_open failed: %s", strerror(error));
}

static bool is_ours_to_record(pid_t process, char *problem, size_t size)
{
    const char *status = proc_read_once(process, process, "status", NULL);
    const unsigned long group = proc_number_after(status, "\nTgid:", 10),
                        user = proc_number_after(status, "\nUid:", 10),
                        tracer = proc_number_after(status, "\nTracerPid:", 10);
    if (!*status)
        snprintf(problem, size, "there is no process %d", process);
    else if (group != (unsigned long)process)
        snprintf(problem, size, "%d is a thread of process %lu; give that id", process, group);
    else if (user != geteuid() && geteuid() != 0)
        snprintf(problem, size, "process %d belongs to user %lu; record it as that user or as root", process,
                 user);
    else if (tracer)
        snprintf(problem, size, "process %d is already traced by process %lu; detach that first", process,
                 tracer);
    else if (!*proc_read_once(process, process, "schedstat", NULL))
        snprintf(problem, size, "this kernel keeps no times for threads; it needs CONFIG_SCHED_INFO");
    else
        return true;
    return false;
}

bool permission_check(lapse_recorder *self, char *problem, size_t size)
{
    const char *event = self->plan.event;
    char of_stops[REASON_BYTES], of_perf[REASON_BYTES];
    if (!is_ours_to_record(self->plan.process, problem, size))
        return false;
    self->can_stop = !event && may_stop(self->plan.process, of_stops);
    const int error = rings_prepare(event, self->schedule.interval_ns, self->plan.process);
    if (!error || self->can_stop)
        return true;
    explain_perf(error, of_perf);
    if (event && error == EINVAL)
        snprintf(problem, size, "there is no event `%.80s`; it must be " LAPSE_RECORDER_EVENTS, event);
    else if (event && error == ENOENT)
        snprintf(problem, size,
                 "this machine has no counter for %s; a virtual machine often has only page-faults", event);
    else if (event)
        snprintf(problem, size, "counting %s needs perf, but %s", event, of_perf);
    else
        snprintf(problem, size, "neither way to sample is allowed: %s, and %s", of_stops, of_perf);
    return false;
}
