/* The floors under pause.jl: how long a signal with an empty handler stops a thread
 * at 1 kHz on this machine, measured the same way.
 *   signal: sent by another thread. The physical limit for a signal-based sampler.
 *   timer:  sent by the thread's own timer. What timer-driven profilers pay before any work. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 61, ROUND_NS = 40000000, PERIOD_NS = 1000000, GAP_NS = 400 };

typedef struct {
    long stolen_ns[ROUNDS];
    long signals[ROUNDS];
} series;

static volatile sig_atomic_t signals;
static atomic_bool sending;

static void on_signal(int number)
{
    (void)number;
    signals++;
}

static long now_ns(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000L + t.tv_nsec;
}

static void watch(series *s, int round)
{
    long stolen = 0, last = now_ns(), stop = last + ROUND_NS;
    signals = 0;
    while (last < stop) {
        long now = now_ns();
        if (now - last > GAP_NS)
            stolen += now - last;
        last = now;
    }
    s->stolen_ns[round] = stolen;
    s->signals[round] = signals;
}

static void *send_signals(void *target)
{
    for (long next = now_ns() + PERIOD_NS; sending; next += PERIOD_NS) {
        const struct timespec deadline = {next / 1000000000, next % 1000000000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
        pthread_kill(*(pthread_t *)target, SIGPROF);
    }
    return NULL;
}

static int by_value(const void *a, const void *b)
{
    long x = *(const long *)a, y = *(const long *)b;
    return (x > y) - (x < y);
}

static double middle(long *values)
{
    qsort(values, ROUNDS, sizeof *values, by_value);
    long median = values[ROUNDS / 2];
    return (double)median;
}

static void report(const char *name, series *on, series *off)
{
    double extra_ns = middle(on->stolen_ns) - middle(off->stolen_ns);
    printf("floor %s pause_us %.1f\n", name, extra_ns / middle(on->signals) / 1000);
}

int main(void)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    const struct itimerspec running = {{0, PERIOD_NS}, {0, PERIOD_NS}}, stopped = {{0, 0}, {0, 0}};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    timer_t timer;
    if (sigaction(SIGPROF, &action, NULL) || timer_create(CLOCK_MONOTONIC, &event, &timer)) {
        perror("floor");
        return 1;
    }
    static series quiet, by_timer, by_thread;
    pthread_t self = pthread_self(), sender;
    for (int round = 0; round < ROUNDS; round++) {
        watch(&quiet, round);

        timer_settime(timer, 0, &running, NULL);
        watch(&by_timer, round);
        timer_settime(timer, 0, &stopped, NULL);

        sending = 1;
        if (pthread_create(&sender, NULL, send_signals, &self)) {
            fputs("floor: cannot start a thread\n", stderr);
            return 1;
        }
        watch(&by_thread, round);
        sending = 0;
        pthread_join(sender, NULL);
    }
    report("signal", &by_thread, &quiet);
    report("timer", &by_timer, &quiet);
    return 0;
}
