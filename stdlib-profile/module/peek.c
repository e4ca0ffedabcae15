#include "stdlib-profile/module/peek.h"

#include "runtime/api/lapse_private.h"
#include "stdlib-profile/module/binding.h"
#include "stdlib-profile/module/standby.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static Standby peeker;
static _Atomic double duration = 1;

/* `lock` guards the rest. Whoever ends a peek leaves its result for the peeking thread to print. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool peeking;
static lapse_profile *result;
static lapse_status result_status;

double peek_duration(void)
{
    return duration;
}

void peek_set_duration(double seconds)
{
    duration = seconds;
}

static lapse_report_options peek_options(void)
{
    lapse_report_options options = lapse_report_defaults();
    options.format = LAPSE_FORMAT_SUMMARY;
    lapse_report_fit(&options, STDERR_FILENO);
    return options;
}

static void take_result(void)
{
    result_status = lapse_profile_take(LAPSE_STORE_TIME, false, &result);
}

void peek_exclude(void)
{
    pthread_mutex_lock(&lock);
    if (!peeking)
        return;
    lapse_stop();
    take_result();
    lapse_unstash();
    peeking = false;
}

void peek_allow(void)
{
    pthread_mutex_unlock(&lock);
}

static void begin(void)
{
    pthread_mutex_lock(&lock);
    if (lapse_stash() != LAPSE_OK) {
        take_result();
    } else {
        result_status = lapse_start(LAPSE_MODE_WALL);
        peeking = result_status == LAPSE_OK;
        if (!peeking)
            lapse_unstash();
    }
    bool waits = peeking;
    pthread_mutex_unlock(&lock);
    if (!waits) {
        dprintf(STDERR_FILENO, "\n%s: the profile so far.\n", PEEK_SIGNAL_NAME);
        return;
    }
    const double seconds = duration;
    const time_t whole = (time_t)seconds;
    dprintf(STDERR_FILENO, "\n%s: profiling for %g s.\n", PEEK_SIGNAL_NAME, seconds);
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

static void peek(void)
{
    begin();
    peek_exclude();
    peek_allow();
    lapse_report_options options = peek_options();
    if (result_status == LAPSE_OK)
        result_status = profile_module_add_sources(result, &options);
    profile_module_print(result_status, result, &options);
    lapse_profile_free(result);
    result = NULL;
}

static void on_request(int number)
{
    (void)number;
    standby_request(&peeker);
}

void peek_install(void)
{
    if (standby_start(&peeker, peek))
        sigaction(PEEK_SIGNAL, &(struct sigaction){.sa_handler = on_request, .sa_flags = SA_RESTART}, NULL);
    /* Ending a peek looks names up, so at a fork it must come before the lookup is locked. Handlers that are
     * registered later run sooner, and the first lookup registers its own. */
    lapse_locations(&(lapse_entry){0}, 0, &(uint64_t){0});
    pthread_atfork(peek_exclude, peek_allow, peek_allow);
}
