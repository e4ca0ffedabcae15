/* Why a thread is blocked, from the system call that it is in. A futex serves for both locks and conditions,
 * so stdlib-profile/take.c corrects the guess once the stack has its names. */
#include "runtime/recorder/recorded.h"

#include <inttypes.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/syscall.h>

/* The value for which a thread waits in glibc's pthread_mutex_lock. */
enum { CONTENDED = 2 };

/* The file says "running", or has the call's number, its arguments unless that is -1, and then sp and pc. */
bool waits_read_call(recorded_thread *thread, blocked_call *call)
{
    char *text = proc_read(thread, PROC_SYSCALL), *next;
    *call = (blocked_call){.number = strtoimax(text, &next, 10)};
    for (size_t i = 0; call->number >= 0 && i < sizeof call->arguments / sizeof *call->arguments; i++)
        call->arguments[i] = strtoumax(next, &next, 16);
    call->sp = strtoumax(next, &next, 16);
    call->pc = strtoumax(next, &next, 16);
    return next != text;
}

static lapse_state cause_of_futex(const blocked_call *call)
{
    const unsigned operation = (unsigned)call->arguments[1], command = operation & (unsigned)FUTEX_CMD_MASK;
    const uint32_t value = (uint32_t)call->arguments[2];
    if (command == FUTEX_LOCK_PI || (command == FUTEX_WAIT && value == CONTENDED))
        return LAPSE_STATE_LOCK;
    /* pthread_join waits for the kernel to clear a thread's id, and the kernel wakes only shared futexes. */
    return !(operation & FUTEX_PRIVATE_FLAG) && value > CONTENDED ? LAPSE_STATE_CHILD : LAPSE_STATE_CONDITION;
}

static lapse_state cause_of(const blocked_call *call)
{
    switch (call->number) {
    case SYS_futex:
        return cause_of_futex(call);
    case SYS_flock:
    case SYS_fcntl:
    case SYS_semop:
    case SYS_semtimedop:
        return LAPSE_STATE_LOCK;
    case SYS_wait4:
    case SYS_waitid:
    case SYS_clone:
    case SYS_clone3:
#ifdef SYS_vfork
    case SYS_vfork:
#endif
        return LAPSE_STATE_CHILD;
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
    case SYS_accept:
    case SYS_accept4:
#ifdef SYS_pause
    case SYS_pause:
#endif
        return LAPSE_STATE_CONDITION;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_restart_syscall:
        return LAPSE_STATE_SLEEP;
    /* With no descriptors, these are sleeps. */
    case SYS_ppoll:
#ifdef SYS_poll
    case SYS_poll:
#endif
        return call->arguments[1] ? LAPSE_STATE_IO : LAPSE_STATE_SLEEP;
    case SYS_pselect6:
#ifdef SYS_select
    case SYS_select:
#endif
        return (int)call->arguments[0] ? LAPSE_STATE_IO : LAPSE_STATE_SLEEP;
    default:
        return LAPSE_STATE_IO;
    }
}

void waits_explain(recorded_thread *thread, const blocked_call *call)
{
    thread->cause = cause_of(call);
    thread->mutex = call->number == SYS_futex && thread->cause == LAPSE_STATE_LOCK ? call->arguments[0] : 0;
}

/* The futex may be another kind of lock. The word is then unlikely to be the id of a thread of its process.
 */
uint64_t waits_holder(const lapse_recorder *self, const recorded_thread *thread)
{
    pid_t owner = 0;
    if (!thread->mutex)
        return 0;
    thread->process->memory.reader = thread->id;
    other_process_read(&thread->process->memory, thread->mutex + offsetof(pthread_mutex_t, __data.__owner),
                       &owner, sizeof owner);
    const recorded_thread *holder = family_find(self, owner);
    return holder && holder != thread && holder->process == thread->process ? holder->weigher.thread : 0;
}
