#include "cli/profile_command.h"

#include "cli/crash.h"
#include "cli/options.h"
#include "cli/program.h"
#include "runtime/vm/heap_sampling.h"
#include "stdlib-profile/module/binding.h"
#include "stdlib-profile/module/standby.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OPTIONS = 30 };

typedef struct {
    Program program;
    bool wall, allocations;
    double sample_rate;
    lapse_settings sampling;
    lapse_report_options report;
} Settings;

/* Static, since the report may be made at exit or after a fatal signal. */
static Settings settings;
static Standby reporter;
static pid_t profiled_process;
static atomic_flag taken = ATOMIC_FLAG_INIT;
static lapse_profile *profile;
static lapse_status profile_status;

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

/* Zero, which no option takes, for text that is not a number. */
static double number_in(const char *text)
{
    char *end = NULL;
    double number = strtod(text, &end);
    return *end ? 0 : number;
}

static const char *set_delay(const char *value, void *data)
{
    Settings *chosen = data;
    return profile_module_interval(number_in(value), &chosen->sampling.interval_ns) ? NULL
                                                                                    : PROFILE_DELAY_HELP;
}

static const char *set_sample_rate(const char *value, void *data)
{
    double rate = number_in(value);
    ((Settings *)data)->sample_rate = rate;
    return rate > 0 && rate <= 1 ? NULL : "above 0 and at most 1";
}

static const char *set_threads(const char *value, void *data)
{
    ((Settings *)data)->sampling.threads = value;
    return lapse_selection_is_valid(value) ? NULL : LAPSE_SELECTION_HELP;
}

static const char *set_report_option(const char *name, const char *value, void *data);

static Option options[MOST_OPTIONS + 1] = {
    {"wall", 'w', NULL, "Sample every task, running or waiting", choose_wall},
    {"allocs", 'a', NULL, "Sample allocations", choose_allocations},
    {"delay", 'd', "SECONDS", "The time between samples; 0.001 by default", set_delay},
    {"sample-rate", 0, "FRACTION", "The share of allocations to sample; by default it falls as they come",
     set_sample_rate},
    {"threads", 't', "PATTERN", "Sample only these threads and tasks, by id or name", set_threads},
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
    lapse_message problem;
    if (lapse_report_option_set(&((Settings *)data)->report, name, value ? value : "true", &problem) !=
        LAPSE_OK)
        options_refuse(&command, "--%s", problem.text);
    return NULL;
}

/* Adds the report's options after the command's own, which win where a name is in both. */
static void add_report_options(void)
{
    const lapse_report_option *option = NULL;
    for (size_t i = 0; (option = lapse_report_option_at(i)); i++) {
        size_t row = 0;
        while (row < MOST_OPTIONS && options[row].name && strcmp(options[row].name, option->name) != 0)
            row++;
        if (row < MOST_OPTIONS && !options[row].name)
            options[row] =
                (Option){option->name, 0, option->is_switch ? NULL : option->values, option->help, NULL};
    }
}

static void take_profile(void)
{
    if (atomic_flag_test_and_set(&taken))
        return;
    lapse_store store = settings.allocations ? LAPSE_STORE_ALLOCATIONS : LAPSE_STORE_TIME;
    lapse_stop();
    profile_status = lapse_profile_take(store, settings.report.C, &profile);
    if (profile_status == LAPSE_OK)
        profile_status = profile_module_add_sources(profile, &settings.report);
}

static void print_profile(void)
{
    take_profile();
    /* A signal can come while the first caller is still taking the profile. */
    if (!profile && profile_status == LAPSE_OK)
        return;
    fputc('\n', stderr);
    profile_module_print(profile_status, profile, &settings.report);
}

static void print_at_exit(void)
{
    crash_after_backtrace(NULL);
    if (getpid() != profiled_process)
        return;
    fflush(stdout);
    print_profile();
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
    if (lapse_report_check(settings.allocations ? LAPSE_STORE_ALLOCATIONS : LAPSE_STORE_TIME,
                           &settings.report, &problem) != LAPSE_OK)
        options_refuse(&command, "--%s", problem.text);
    settings.report.advice =
        (lapse_advice){command.name, "--wall", settings.allocations ? "--sample-rate" : "--delay"};
}

int profile_command(int argc, char **argv)
{
    settings = (Settings){.program = {.compile = COMPILE_AUTO, .body = run_sampled},
                          .sample_rate = HEAP_FALLING_RATE,
                          .report = lapse_report_defaults()};
    settings.report.format = LAPSE_FORMAT_SUMMARY;
    lapse_report_fit(&settings.report, STDERR_FILENO);
    lapse_settings_get(&settings.sampling);
    add_report_options();
    int next = options_parse(&command, argc, argv, &settings);
    check_settings();
    if (next == argc)
        options_refuse(&command, "no program was given");
    settings.program.file = argv[next++];
    settings.program.arguments = argv + next;
    settings.program.argument_count = argc - next;
    /* A file that is not there gets its error, and no empty report after it. */
    if (access(settings.program.file, R_OK) != 0)
        settings.program.body = program_include_file;
    return program_run(&settings.program);
}
