/* A stop is drawn to system calls. The kernel marks the thread at once, but its interrupt takes microseconds
 * to reach another CPU, and a thread that makes a call meanwhile stops at that call. In a loop with a call
 * every 15 microseconds, more than half of the stops land there.
 *
 * A timer's interrupt has no such bias. So for a thread whose stops land in calls more often than the
 * kernel's own count of its time explains, the recorder moves to that thread's CPU and sleeps there for a
 * moment. Its waking then displaces the thread at a fair point, where it stays until it stops. */
#include "runtime/recorder/recorded.h"
#include "runtime/sampler/signals-linux.h"
#include "runtime/support/clock.h"
#include "runtime/support/hash.h"

#include <sched.h>
#include <unistd.h>

/* The excess that is put up with: one step of the kernel's count, and this part of the thread's CPU time. The
 * kernel counts by samples at its ticks, so two of their standard errors are added. */
enum { ALLOWED_PART = 64, USUAL_KERNEL_TICK_NS = 4000000 };
/* The thread must run for longer than the recorder just has, or the scheduler will not let the recorder in.
 */
enum { SHORTEST_NAP_NS = 40000, NAP_SPREAD_NS = 40000 };
enum { STAT_SYSTEM_TIME = 15 };

void approach_note_call(recorded_thread *thread, uint64_t worth_ns)
{
    const uint64_t step_ns = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    if (thread->needs_approach)
        return;
    const uint64_t kernel_ns =
        step_ns * proc_stat_field(proc_read_once(thread->process->memory.base.id, thread->id, "stat", NULL),
                                  STAT_SYSTEM_TIME);
    thread->kernel_ns_by_stops =
        (thread->kernel_ns_by_stops ? thread->kernel_ns_by_stops : kernel_ns) + worth_ns;
    const double excess_ns = (double)thread->kernel_ns_by_stops -
                             (double)(kernel_ns + step_ns + thread->weigher.used_ns / ALLOWED_PART);
    const double variance = (double)USUAL_KERNEL_TICK_NS * (double)(kernel_ns + USUAL_KERNEL_TICK_NS);
    thread->needs_approach = excess_ns > 0 && excess_ns * excess_ns > 4 * variance;
}

bool approach_thread(lapse_recorder *self, const recorded_thread *thread)
{
    cpu_set_t allowed, one = {0};
    thread_status status;
    if (!thread_read_status(&thread->process->memory.base, thread->id, &status) || status.cpu < 0 ||
        status.cpu == sched_getcpu() || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return false;
    CPU_SET(status.cpu, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        return false;
    system_sleep(SHORTEST_NAP_NS + hash_below(hash_add(1, system_now_ns()), NAP_SPREAD_NS));
    self->woke_ns = system_now_ns();
    sched_setaffinity(0, sizeof allowed, &allowed);
    return true;
}

void approach_leave(lapse_recorder *self)
{
    sampler_thread_leave_cpu(sched_getcpu());
    self->woke_ns = system_now_ns();
}
