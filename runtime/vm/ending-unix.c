/* Stopping ccalls at the end of the process. The program is over, so its signals are free for this use. */
#include "runtime/vm/ending.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { HANDLERS_SECONDS = 5, FLUSH_SECONDS = 1, STOP_SIGNAL = SIGUSR2 };

const bool os_exit_stops_threads = false;

static int exit_status;

void os_hold_standard_streams(void)
{
    flockfile(stdout);
    flockfile(stderr);
    fflush(stdout);
    fflush(stderr);
}

static void on_stop(int number)
{
    (void)number;
    ending_stop_if_foreign();
}

void os_stop_foreign_call(pthread_t thread)
{
    struct sigaction action = {.sa_handler = on_stop, .sa_flags = SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(STOP_SIGNAL, &action, NULL);
    pthread_kill(thread, STOP_SIGNAL);
}

/* The flush may hang or fault in its turn, and then this handler runs again. */
static void give_up(int number)
{
    static atomic_flag flushing = ATOMIC_FLAG_INIT;
    (void)number;
    if (!atomic_flag_test_and_set(&flushing)) {
        alarm(FLUSH_SECONDS);
        fflush(NULL);
    }
    _exit(exit_status);
}

void os_limit_exit(int status)
{
    static const int signals[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT};
    const struct sigaction action = {.sa_handler = give_up, .sa_flags = SA_NODEFER};
    exit_status = status;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
    alarm(HANDLERS_SECONDS);
}
