/* The C library's own calls leave the sampler's signal alone, but some programs go round them to block or
 * reset every signal. */
#include "integrations/preload/original.h"
#include "integrations/preload/sandbox.h"
#include "runtime/api/lapse_recorder.h"

#include <stdarg.h>
#include <sys/syscall.h>

enum { ARGUMENT_COUNT = 6 };

/* The kernel's form of an action starts with the handler. */
static bool drops_handler(const sighandler_t *action)
{
    return action && (*action == SIG_DFL || *action == SIG_IGN);
}

static long call(long number, const long given[ARGUMENT_COUNT])
{
    return original()->syscall(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}

static long call_and_note(long number, const long given[ARGUMENT_COUNT], lapse_recorded_event event)
{
    long result = call(number, given);
    lapse_recorded_note(event);
    return result;
}

static long replace_syscall(long number, ...)
{
    long given[ARGUMENT_COUNT];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < ARGUMENT_COUNT; i++)
        given[i] = va_arg(arguments, long);
    va_end(arguments);
    sandbox_note_call(number, given);
    if (number == SYS_rt_sigaction && (int)given[0] == LAPSE_RECORDED_SIGNAL &&
        drops_handler((const sighandler_t *)given[1]))
        given[1] = 0;
    if (number == SYS_rt_sigprocmask && (int)given[0] != SIG_UNBLOCK && given[1])
        return call_and_note(number, given, LAPSE_RECORDED_BLOCKED);
    if (number != SYS_execve && number != SYS_execveat)
        return call(number, given);
    lapse_recorded_note(LAPSE_RECORDED_EXECUTING);
    return call_and_note(number, given, LAPSE_RECORDED_NOT_EXECUTED);
}
REPLACE(syscall);

/* For the sampler alone. A sanitizer's version is not safe in a handler, and faketime's is not true. */
static int replace_clock_gettime(clockid_t clock, struct timespec *time)
{
    return (int)original()->syscall(SYS_clock_gettime, clock, time);
}
REPLACE(clock_gettime);
