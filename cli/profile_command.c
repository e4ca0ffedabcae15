#include "cli/profile_command.h"

#include "cli/crash.h"
#include "cli/options.h"
#include "cli/paths.h"
#include "cli/periods.h"
#include "cli/program.h"
#include "cli/report_options.h"
#include "runtime/vm/heap_sampling.h"
#include "stdlib-profile/module/binding.h"
#include "stdlib-profile/module/standby.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Program program;
    bool wall, allocations;
    double sample_rate;
    lapse_settings sampling;
    lapse_report_options report;
    const char *output;
    double period; /* in seconds; zero for one profile of the whole run */
    bool without_source;
} Settings;

/* Static, since the report may be made at exit or after a fatal signal. */
static Settings settings;
static Standby reporter;
static pid_t profiled_process;
static atomic_flag taken = ATOMIC_FLAG_INIT;
static lapse_profile *profile;
static lapse_status profile_status;
/* What the program has cleared. Whoever works on it takes it out of here. */
static lapse_profile *_Atomic cleared;

static const char *choose_wall(const char *value, void *data)
{
    (void)value;
    ((Settings *)data)->wall = true;
    return NULL;
}

static const char *choose_allocations(const char *value, void *data)
{
    (void)value;
    ((Settings *)data)->allocations = true;
    return NULL;
}

static const char *set_delay(const char *value, void *data)
{
    Settings *chosen = data;
    return profile_module_interval(options_number(value), &chosen->sampling.interval_ns) ? NULL
                                                                                         : PROFILE_DELAY_HELP;
}

static const char *set_sample_rate(const char *value, void *data)
{
    double rate = options_number(value);
    ((Settings *)data)->sample_rate = rate;
    return rate > 0 && rate <= 1 ? NULL : "above 0 and at most 1";
}

static const char *set_threads(const char *value, void *data)
{
    ((Settings *)data)->sampling.threads = value;
    return lapse_selection_is_valid(value) ? NULL : LAPSE_SELECTION_HELP;
}

static const char *set_output(const char *value, void *data)
{
    /* The program may change its directory. */
    ((Settings *)data)->output = paths_absolute(value);
    return *value ? NULL : "a path";
}

static const char *set_period(const char *value, void *data)
{
    return periods_parse(value, &((Settings *)data)->period) ? NULL : PERIOD_HELP;
}

static const char *leave_out_source(const char *value, void *data)
{
    (void)value;
    ((Settings *)data)->without_source = true;
    return NULL;
}

static const char *set_report_option(const char *name, const char *value, void *data);

static Option options[OPTION_ROWS] = {
    {"wall", 'w', NULL, "Sample every task, running or waiting", choose_wall},
    {"allocs", 'a', NULL, "Sample allocations", choose_allocations},
    {"delay", 'd', "SECONDS", "The time between samples; 0.001 by default", set_delay},
    {"sample-rate", 0, "FRACTION", "The share of allocations to sample; by default it falls as they come",
     set_sample_rate},
    {"threads", 't', "PATTERN", "Sample only these threads and tasks, by id or name", set_threads},
    {"output", 'o', "FILE", "Also save the profile, as .pb.gz, .folded, .speedscope.json or .html",
     set_output},
    {"every", 0, "PERIOD", "Save a pprof file for each period, such as 10s, in the directory of -o",
     set_period},
    {"no-source", 0, NULL, "Keep source text out of the report and the files", leave_out_source},
    PROGRAM_COMPILE_OPTION,
};

static const Command command = {
    .name = "lapse profile",
    .operands = "FILE [ARGS]",
    .about =
        "Runs a program unchanged, and prints where its CPU time went to standard error, however it ends.\n"
        "The options from --format on are those of Profile.print; the default format is summary.",
    .options = options,
    .apply_named = set_report_option,
};

static const char *set_report_option(const char *name, const char *value, void *data)
{
    return report_options_set(&command, &((Settings *)data)->report, name, value);
}

static lapse_store chosen_store(void)
{
    return settings.allocations ? LAPSE_STORE_ALLOCATIONS : LAPSE_STORE_TIME;
}

/* Empties the store into the profile of all that went before, and hands that over. */
static lapse_status drain_store(lapse_profile **whole)
{
    lapse_profile *latest = NULL;
    lapse_message problem;
    bool native_lines = settings.report.C || (settings.output && settings.period == 0);
    lapse_status status = lapse_profile_drain(chosen_store(), native_lines, &latest);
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
    if (drain_store(&whole) != LAPSE_OK)
        profile_status = LAPSE_ERROR_MEMORY;
    cleared = whole;
}

static void take_profile(void)
{
    if (atomic_flag_test_and_set(&taken))
        return;
    lapse_stop();
    if (settings.period > 0)
        return;
    if (profile_status == LAPSE_OK)
        profile_status = drain_store(&profile);
    if (profile_status == LAPSE_OK && !settings.without_source)
        profile_status = profile_module_add_sources(profile, settings.output ? NULL : &settings.report);
}

static bool save_profile(void)
{
    lapse_message problem;
    bool saved = lapse_profile_save(profile, settings.output, &settings.report, &problem) == LAPSE_OK;
    fprintf(stderr, saved ? "Saved to %s.\n" : "lapse: %s\n", saved ? settings.output : problem.text);
    return saved;
}

/* False if samples that were to be saved are lost. */
static bool print_and_save(void)
{
    take_profile();
    bool saved = settings.period == 0 || periods_finish();
    /* A signal can come while the first caller is still taking the profile. */
    if (!profile && profile_status == LAPSE_OK)
        return saved;
    fputc('\n', stderr);
    profile_module_print(profile_status, profile, &settings.report);
    return !settings.output || (profile && save_profile());
}

static void print_profile(void)
{
    print_and_save();
}

/* A script must not take a missing or stale file for this run's, so a failed save overrides the program's
 * status. */
static void print_at_exit(void)
{
    crash_after_backtrace(NULL);
    if (getpid() != profiled_process)
        return;
    fflush(stdout);
    if (print_and_save())
        return;
    fflush(NULL);
    _exit(EXIT_USAGE);
}

/* The crash handler's alarm bounds this wait. */
static void print_after_signal(void)
{
    if (standby_request(&reporter))
        standby_await(&reporter);
}

static void start_sampling(void)
{
    profile_module_check(lapse_settings_set(&settings.sampling));
    profiled_process = getpid();
    standby_start(&reporter, print_profile);
    profile_module_check(lapse_start(settings.allocations ? LAPSE_MODE_ALLOCATIONS
                                     : settings.wall      ? LAPSE_MODE_WALL
                                                          : LAPSE_MODE_CPU));
    if (settings.allocations)
        heap_sample_allocations(settings.sample_rate);
    if (settings.period > 0)
        profile_module_check(periods_start(&(Periods){settings.output, settings.period, drain_store,
                                                      !settings.without_source, settings.report}));
    profile_module_intercept_clear(chosen_store(), keep_cleared_samples);
    atexit(print_at_exit);
    crash_after_backtrace(print_after_signal);
}

static void include_file(void *program)
{
    program_include_file(program);
}

/* The profile is taken before an error is reported, so that it does not show the reporting. */
static void run_sampled(const Program *program)
{
    start_sampling();
    Thrown *thrown = error_catch(include_file, (void *)program);
    if (getpid() == profiled_process)
        take_profile();
    if (thrown)
        error_reraise(thrown);
}

static void check_settings(void)
{
    lapse_message problem;
    if (settings.wall && settings.allocations)
        options_refuse(&command, "--wall and --allocs cannot be used together");
    if (lapse_report_check(chosen_store(), &settings.report, &problem) != LAPSE_OK)
        options_refuse(&command, "--%s", problem.text);
    settings.report.advice =
        (lapse_advice){command.name, "--wall", settings.allocations ? "--sample-rate" : "--delay"};
}

/* Before the program runs, so that a long run is not lost to a mistyped path. */
static void check_output(void)
{
    lapse_message problem;
    if (settings.period > 0 && !settings.output)
        options_refuse(&command, "--every needs a directory: -o DIRECTORY");
    if (settings.output &&
        (settings.period > 0 ? periods_prepare : lapse_save_check)(settings.output, &problem) != LAPSE_OK)
        options_refuse(&command, "%s", problem.text);
}

int profile_command(int argc, char **argv)
{
    settings = (Settings){.program = {.compile = COMPILE_AUTO, .body = run_sampled},
                          .sample_rate = HEAP_FALLING_RATE,
                          .report = lapse_report_defaults()};
    settings.report.format = LAPSE_FORMAT_SUMMARY;
    lapse_report_fit(&settings.report, STDERR_FILENO);
    lapse_settings_get(&settings.sampling);
    report_options_add(options, NULL);
    int next = options_parse(&command, argc, argv, &settings);
    check_settings();
    if (next == argc)
        options_refuse(&command, "no program was given");
    check_output();
    settings.program.file = argv[next++];
    settings.program.arguments = argv + next;
    settings.program.argument_count = argc - next;
    /* A file that is not there gets its error, and no empty report after it. */
    if (access(settings.program.file, R_OK) != 0)
        settings.program.body = program_include_file;
    return program_run(&settings.program);
}
