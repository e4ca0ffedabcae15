#include "integrations/preload/actions.h"
#include "integrations/preload/original.h"
#include "runtime/api/lapse_recorder.h"

#include <stdatomic.h>
#include <stdbool.h>

/* sigaddset refuses the signal. */
#define SAMPLING_BIT (1UL << (LAPSE_RECORDED_SIGNAL - 1))

static atomic_bool catches_overflow, spares_stacks;

/* ---- SIGIO ---- */

static void on_overflow(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code == SI_KERNEL && lapse_recorded_note(LAPSE_RECORDED_OVERFLOWED) == LAPSE_OK)
        return;
    original()->signal(number, SIG_DFL);
    raise(number);
}

static const struct sigaction OVERFLOW_ACTION = {.sa_sigaction = on_overflow,
                                                 .sa_mask = {{SAMPLING_BIT}},
                                                 .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};

void actions_catch_overflow(void)
{
    struct sigaction current;
    catches_overflow = true;
    if (original()->sigaction(SIGIO, NULL, &current) == 0 && current.sa_handler == SIG_DFL)
        original()->sigaction(SIGIO, &OVERFLOW_ACTION, NULL);
}

/* ---- Alternate stacks ---- */

/* A handler that does not block its own signal may be left by any kind of jump. */
static bool needs_mask(const struct sigaction *action)
{
    return spares_stacks && (action->sa_flags & (SA_ONSTACK | SA_NODEFER)) == SA_ONSTACK;
}

void actions_spare_alternate_stacks(void)
{
    if (atomic_exchange(&spares_stacks, true))
        return;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (original()->sigaction(number, NULL, &action) == 0 && needs_mask(&action)) {
            action.sa_mask.__val[0] |= SAMPLING_BIT;
            original()->sigaction(number, &action, NULL);
        }
    }
}

/* ---- What the program calls ---- */

static int replace_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction masked;
    if (action && number == SIGIO && action->sa_handler == SIG_DFL && catches_overflow) {
        action = &OVERFLOW_ACTION;
    } else if (action && needs_mask(action)) {
        masked = *action;
        masked.sa_mask.__val[0] |= SAMPLING_BIT;
        action = &masked;
    }
    const int result = original()->sigaction(number, action, old);
    if (result == 0 && old && old->sa_sigaction == on_overflow)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    else if (result == 0 && old && needs_mask(old))
        old->sa_mask.__val[0] &= ~SAMPLING_BIT;
    return result;
}
REPLACE(sigaction);

static sighandler_t set_handler(sighandler_t (*set)(int, sighandler_t), int number, sighandler_t handler)
{
    struct sigaction old;
    if (number == SIGIO && handler == SIG_DFL)
        return replace_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &old) == 0
                   ? old.sa_handler
                   : SIG_ERR;
    old.sa_handler = set(number, handler);
    return old.sa_sigaction == on_overflow ? SIG_DFL : old.sa_handler;
}

static sighandler_t replace_signal(int number, sighandler_t handler)
{
    return set_handler(original()->signal, number, handler);
}
REPLACE(signal);

/* What `signal` becomes in a program that asks for standard C alone. */
static sighandler_t replace___sysv_signal(int number, sighandler_t handler)
{
    return set_handler(original()->__sysv_signal, number, handler);
}
REPLACE(__sysv_signal);
