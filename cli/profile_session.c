#include "cli/profile_session.h"

#include "cli/crash.h"
#include "cli/options.h"
#include "cli/periods.h"
#include "cli/server.h"
#include "runtime/api/lapse_private.h"
#include "runtime/vm/ending.h"
#include "runtime/vm/heap_sampling.h"
#include "runtime/vm/lower/lower.h"
#include "stdlib-profile/lapse_profile_private.h"
#include "stdlib-profile/module/binding.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Static, since the report may be made at exit or after a fatal signal. */
static ProfileSession settings;
static pid_t profiled_process;
/* crash_lock_last_words guards the rest. */
static bool taken, reported;
static lapse_profile *profile;
static lapse_status profile_status;
/* What the program has cleared. Whoever works on it takes it out of here, since periods do not lock it. */
static lapse_profile *_Atomic cleared;

lapse_store profile_session_store(lapse_mode mode)
{
    return mode == LAPSE_MODE_ALLOCATIONS ? LAPSE_STORE_ALLOCATIONS : LAPSE_STORE_TIME;
}

/* Empties the store into the profile of all that went before, and hands that over. */
static lapse_status drain_store(lapse_profile **whole)
{
    lapse_profile *latest = NULL;
    lapse_message problem;
    bool native_lines = settings.report.C || settings.address || (settings.output && settings.period == 0);
    lapse_status status = lapse_profile_drain(profile_session_store(settings.mode), native_lines, &latest);
    *whole = atomic_exchange(&cleared, NULL);
    if (!*whole) {
        *whole = latest;
    } else if (latest) {
        status = lapse_profile_extend(*whole, latest, &problem);
        lapse_profile_free(latest);
    }
    if (status != LAPSE_OK) {
        lapse_profile_free(*whole);
        *whole = NULL;
    }
    return status;
}

static void keep_cleared_samples(void)
{
    lapse_profile *whole = NULL;
    crash_lock_last_words();
    if (!taken) {
        if (drain_store(&whole) != LAPSE_OK)
            profile_status = LAPSE_ERROR_MEMORY;
        cleared = whole;
    }
    crash_unlock_last_words();
}

static void take_profile(void)
{
    if (taken)
        return;
    taken = true;
    lapse_stop();
    if (settings.period > 0)
        return;
    if (profile_status == LAPSE_OK)
        profile_status = drain_store(&profile);
    if (profile_status == LAPSE_OK)
        profile_status = profile_module_add_sources(profile, settings.output ? NULL : &settings.report);
}

static bool save_profile(void)
{
    lapse_message problem;
    bool saved = lapse_profile_save(profile, settings.output, &settings.report, &problem) == LAPSE_OK;
    fprintf(stderr, saved ? "Saved to %s.\n" : "lapse: %s\n", saved ? settings.output : problem.text);
    if (saved)
        profile_module_tell(&problem);
    return saved;
}

/* False if samples that were to be saved are lost. */
static bool print_and_save(void)
{
    if (reported)
        return true;
    reported = true;
    take_profile();
    bool saved = settings.period == 0 || periods_finish();
    if (!profile && profile_status == LAPSE_OK)
        return saved;
    fputc('\n', stderr);
    profile_module_print(profile_status, profile, &settings.report);
    return !settings.output || (profile && save_profile());
}

static void print_last_words(void)
{
    print_and_save();
}

/* A script must not take a missing or stale file for this run's, so a failed save overrides the program's
 * status. */
static int print_at_exit(int status)
{
    crash_lock_last_words();
    /* A program that was refused before it began has only its error. */
    bool saved = (status && !lower_has_run_program) || print_and_save();
    crash_unlock_last_words();
    return saved ? status : EXIT_USAGE;
}

static void start_sampling(void)
{
    profile_module_check(lapse_settings_set(&settings.sampling));
    profiled_process = getpid();
    profile_module_check(lapse_start(settings.mode));
    if (settings.mode == LAPSE_MODE_ALLOCATIONS)
        heap_sample_allocations(settings.sample_rate);
    if (settings.period > 0)
        profile_module_check(
            periods_start(&(Periods){settings.output, settings.period, drain_store, settings.report}));
    profile_module_intercept_clear(profile_session_store(settings.mode), keep_cleared_samples);
    static EndingHook hook = {.run = print_at_exit};
    ending_add_hook(&hook);
    crash_set_last_words(print_last_words);
}

static bool set_sampling(bool is_on)
{
    return lapse_hold(settings.mode, is_on) == LAPSE_OK;
}

static int finish_serving(int status)
{
    server_finish();
    return status;
}

static void start_serving(void)
{
    lapse_message problem;
    profile_module_check(lapse_settings_set(&settings.sampling));
    if (!server_start(settings.address, &(CaptureSource){set_sampling, drain_store, settings.report},
                      &problem)) {
        fprintf(stderr, "lapse profile: %s\n", problem.text);
        _exit(EXIT_USAGE);
    }
    profile_module_intercept_clear(LAPSE_STORE_TIME, keep_cleared_samples);
    static EndingHook hook = {.run = finish_serving};
    ending_add_hook(&hook);
    crash_set_last_words(server_finish);
}

static void include_file(void *program)
{
    program_include_file(program);
}

/* The profile is taken before an error is reported, so that it does not show the reporting. */
void profile_session_run(const Program *program)
{
    settings = *(const ProfileSession *)program->data;
    (settings.address ? start_serving : start_sampling)();
    Thrown *thrown = error_catch(include_file, (void *)program);
    if (getpid() == profiled_process) {
        crash_lock_last_words();
        take_profile();
        crash_unlock_last_words();
    }
    if (thrown)
        error_reraise(thrown);
}
