#include "integrations/preload/sandbox.h"
#include "integrations/preload/channel.h"
#include "integrations/preload/original.h"
#include "runtime/api/lapse_recorder.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>

static atomic_bool is_closed;

static bool is_survivable(const struct sock_filter *rule)
{
    const unsigned action = rule->k & SECCOMP_RET_ACTION_FULL;
    return BPF_CLASS(rule->code) != BPF_RET ||
           (BPF_RVAL(rule->code) == BPF_K &&
            (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_ERRNO || action == SECCOMP_RET_LOG));
}

/* Libraries give no filter when they only ask what the kernel can do. */
static bool may_kill(const struct sock_fprog *filter)
{
    for (size_t i = 0; filter && filter->filter && i < filter->len; i++)
        if (!is_survivable(&filter->filter[i]))
            return true;
    return false;
}

static bool confines(long number, const long *arguments)
{
    const bool by_prctl = number == SYS_prctl && (int)arguments[0] == PR_SET_SECCOMP;
    if (!by_prctl && number != SYS_seccomp)
        return false;
    const int mode = (int)arguments[by_prctl];
    if (mode == (by_prctl ? SECCOMP_MODE_FILTER : SECCOMP_SET_MODE_FILTER))
        return may_kill((const struct sock_fprog *)arguments[2]);
    return by_prctl ? mode == SECCOMP_MODE_STRICT : mode == SECCOMP_SET_MODE_STRICT && !(int)arguments[1];
}

/* The programs that it starts inherit the filter, so they must not find the recorder. */
void sandbox_note_call(long number, const long *arguments)
{
    if (!confines(number, arguments))
        return;
    char *address = getenv(CHANNEL_VARIABLE);
    if (address && *address)
        *address = '\0';
    lapse_recorded_note(LAPSE_RECORDED_CONFINING);
    is_closed = true;
}

bool sandbox_is_closed(void)
{
    return is_closed;
}

static int replace_prctl(int option, ...)
{
    long given[5] = {option};
    va_list arguments;
    va_start(arguments, option);
    for (size_t i = 1; i < sizeof given / sizeof *given; i++)
        given[i] = va_arg(arguments, long);
    va_end(arguments);
    sandbox_note_call(SYS_prctl, given);
    return original()->prctl(option, given[1], given[2], given[3], given[4]);
}
REPLACE(prctl);
