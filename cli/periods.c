#include "cli/periods.h"

#include "cli/paths.h"
#include "runtime/vm/clock.h"
#include "stdlib-profile/lapse_profile_private.h"
#include "stdlib-profile/module/binding.h"
#include "stdlib-profile/module/standby.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static Periods plan;
static Standby saver;

/* `lock` guards the rest. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lapse_profile *unsaved; /* a period whose file could not be written */
static unsigned saved_count;
static bool failing, finished;

/* Names sort in order of time, and several processes can share a directory. */
static char *next_path(const char *directory)
{
    char stamp[32], name[96];
    struct tm parts;
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &parts));
    snprintf(name, sizeof name, "%s-%ld-%06u.pb.gz", stamp, (long)getpid(), saved_count + 1);
    return paths_join(directory, name);
}

static lapse_status prepare(const char *directory, lapse_message *problem)
{
    if (!paths_make_directory(directory)) {
        snprintf(problem->text, sizeof problem->text, "%.300s cannot be made: %s", directory,
                 strerror(errno));
        return LAPSE_ERROR_SYSTEM;
    }
    char *path = next_path(directory);
    lapse_status status = lapse_save_check(path, problem);
    free(path);
    return status;
}

const char *periods_parse(const char *value, double *seconds)
{
    *seconds = options_seconds(value);
    return *seconds >= 0.1 && *seconds <= 86400 ? NULL : "a time from 100ms to 24h, such as 10s or 5m";
}

void periods_check_output(const Command *command, const char *output, double seconds)
{
    lapse_message problem;
    if (seconds > 0 && (!output || lapse_save_check(output, &problem) == LAPSE_OK))
        options_refuse(command, "--every needs a directory: -o DIRECTORY");
    if (output && (seconds > 0 ? prepare : lapse_save_check)(output, &problem) != LAPSE_OK)
        options_refuse(command, "%s", problem.text);
}

static lapse_status drain(lapse_message *problem)
{
    lapse_status status = plan.drain(&unsaved);
    if (status == LAPSE_OK)
        status = profile_module_add_sources(unsaved, NULL);
    snprintf(problem->text, sizeof problem->text, "%s", lapse_status_text(status));
    return status;
}

static lapse_status write_unsaved(lapse_message *problem)
{
    char *path = next_path(plan.directory);
    lapse_status status = lapse_profile_save(unsaved, path, &plan.options, problem);
    free(path);
    if (status == LAPSE_OK) {
        lapse_profile_free(unsaved);
        unsaved = NULL;
        if (saved_count++ == 0)
            profile_module_tell(problem);
    }
    return status;
}

/* While a period cannot be written, later samples stay in the store, which has a budget. */
static void save_period(void)
{
    lapse_message problem;
    lapse_status status = unsaved ? write_unsaved(&problem) : LAPSE_OK;
    if (status == LAPSE_OK)
        status = drain(&problem);
    if (status == LAPSE_OK)
        status = write_unsaved(&problem);
    if (status != LAPSE_OK && (!failing || finished))
        fprintf(stderr, "lapse: %s.%s\n", problem.text,
                finished ? "" : " The samples are kept for a later try.");
    failing = status != LAPSE_OK;
}

static double seconds_now(void)
{
    return (double)clock_nanoseconds() / 1e9;
}

static void run_periods(void)
{
    const double start = seconds_now();
    for (bool more = true; more;) {
        double elapsed = seconds_now() - start;
        double left = plan.seconds * (double)(1 + (uint64_t)(elapsed / plan.seconds)) - elapsed;
        struct timespec pause = {(time_t)left, (long)(1e9 * (left - (double)(time_t)left))};
        while (nanosleep(&pause, &pause) != 0 && errno == EINTR)
            ;
        pthread_mutex_lock(&lock);
        more = !finished;
        if (more)
            save_period();
        pthread_mutex_unlock(&lock);
    }
}

lapse_status periods_start(const Periods *periods)
{
    plan = *periods;
    return standby_start(&saver, run_periods) && standby_request(&saver) ? LAPSE_OK : LAPSE_ERROR_SYSTEM;
}

/* The report is all that will be left of these samples. Those that came meanwhile are still in the store. */
static void print_unsaved(void)
{
    lapse_profile *later = NULL;
    lapse_message problem;
    lapse_status status = plan.drain(&later);
    if (status == LAPSE_OK)
        status = lapse_profile_extend(unsaved, later, &problem);
    if (status == LAPSE_OK)
        status = profile_module_add_sources(unsaved, &plan.options);
    lapse_profile_free(later);
    fputc('\n', stderr);
    profile_module_print(status, unsaved, &plan.options);
}

bool periods_finish(void)
{
    pthread_mutex_lock(&lock);
    if (!finished) {
        finished = true;
        save_period();
        if (unsaved)
            print_unsaved();
        fprintf(stderr, "\nSaved %u profile%s in %s.\n", saved_count, saved_count == 1 ? "" : "s",
                plan.directory);
    }
    bool saved = !failing;
    pthread_mutex_unlock(&lock);
    return saved;
}
