#include "integrations/preload/signals.h"
#include "integrations/preload/courier.h"
#include "integrations/preload/original.h"
#include "runtime/sampler/lapse.h"

#include <errno.h>
#include <stdatomic.h>

/* A change fills the next place and then publishes it, so that a handler never reads half an action. */
enum { ACTION_PLACES = 8 };

static struct sigaction actions[ACTION_PLACES];
static const struct sigaction *_Atomic program_action;
static THREAD_LOCAL bool is_unblocked_in_secret, is_adopted;

static const struct sigaction *set_program_action(const struct sigaction *action)
{
    static atomic_uint changes;
    struct sigaction *place = &actions[changes++ % ACTION_PLACES];
    *place = *action;
    return atomic_exchange(&program_action, place);
}

/* The sampler passes on the signals that are not its own. */
static void forward(int number, siginfo_t *info, void *context)
{
    const struct sigaction action = *program_action;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return;
    if (action.sa_flags & SA_RESETHAND)
        set_program_action(&(struct sigaction){.sa_handler = SIG_DFL});
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

void signals_take_over(void)
{
    const struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;
    original()->sigaction(SIGURG, NULL, &before);
    set_program_action(&before);
    original()->sigaction(SIGURG, &action, NULL);
}

/* A program that asks for the alternate stack, as Go does, may run on stacks too small for any handler. */
static void move_to_alternate_stack(void)
{
    struct sigaction action;
    original()->sigaction(SIGURG, NULL, &action);
    action.sa_flags |= SA_ONSTACK;
    original()->sigaction(SIGURG, &action, NULL);
}

static bool is_programs_call(int number)
{
    return number == SIGURG && program_action && !courier_is_calling();
}

static int replace_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!is_programs_call(number))
        return original()->sigaction(number, action, old);
    const struct sigaction before = *program_action;
    /* The child of a vfork must not change its parent's action. */
    if (action && !courier_is_in_this_process())
        original()->sigaction(number, action, NULL);
    else if (action)
        set_program_action(action);
    if (action && action->sa_flags & SA_ONSTACK)
        move_to_alternate_stack();
    if (old)
        *old = before;
    return 0;
}
REPLACE(sigaction);

static sighandler_t set_handler(sighandler_t handler, int flags)
{
    struct sigaction old;
    replace_sigaction(SIGURG, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, &old);
    return old.sa_handler;
}

static sighandler_t replace_signal(int number, sighandler_t handler)
{
    return is_programs_call(number) ? set_handler(handler, SA_RESTART) : original()->signal(number, handler);
}
REPLACE(signal);

/* This is `signal` in a program that was compiled as strict C. */
static sighandler_t replace___sysv_signal(int number, sighandler_t handler)
{
    return is_programs_call(number) ? set_handler(handler, (int)(SA_RESETHAND | SA_NODEFER))
                                    : original()->__sysv_signal(number, handler);
}
REPLACE(__sysv_signal);

/* A sample's signal that was held back would cut short the next sigsuspend, pselect or ppoll. */
static int replace_pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    if (!is_adopted)
        return original()->pthread_sigmask(how, set, old);
    const bool seemed_blocked = is_unblocked_in_secret, is_named = set && sigismember(set, SIGURG);
    sigset_t allowed;
    if (is_named && how != SIG_UNBLOCK) {
        allowed = *set;
        sigdelset(&allowed, SIGURG);
        set = &allowed;
    }
    int error = original()->pthread_sigmask(how, set, old);
    if (!error && (is_named || (set && how == SIG_SETMASK)))
        is_unblocked_in_secret = is_named && how != SIG_UNBLOCK;
    if (!error && old && seemed_blocked)
        sigaddset(old, SIGURG);
    return error;
}
REPLACE(pthread_sigmask);

static int replace_sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    int error = replace_pthread_sigmask(how, set, old);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
REPLACE(sigprocmask);

bool signals_seem_blocked(void)
{
    sigset_t mask;
    return replace_pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGURG);
}

void signals_adopt_thread(bool seems_blocked)
{
    is_adopted = is_adopted || lapse_thread_adopt(NULL, NULL, NULL) == LAPSE_OK;
    is_unblocked_in_secret = seems_blocked;
}
