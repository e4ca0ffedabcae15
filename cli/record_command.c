#include "cli/record_command.h"

#include "cli/record_program.h"
#include "cli/record_session.h"
#include "cli/record_signals.h"
#include "cli/report_options.h"
#include "stdlib-profile/module/binding.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    lapse_mode mode;
    lapse_settings sampling;
    lapse_report_options report;
    const char *output;
} Recording;

static const char *record_waits(const char *value, void *recording)
{
    (void)value;
    ((Recording *)recording)->mode = LAPSE_MODE_WALL;
    return NULL;
}

static const char *set_interval(const char *value, void *recording)
{
    uint64_t *interval_ns = &((Recording *)recording)->sampling.interval_ns;
    return profile_module_interval(options_seconds(value), interval_ns) ? NULL : PROFILE_DELAY_HELP;
}

static const char *set_file(const char *value, void *recording)
{
    ((Recording *)recording)->output = value;
    return *value ? NULL : "a path";
}

static const char *set_report(const char *name, const char *value, void *recording);

static Option options[OPTION_ROWS] = {
    {"wall", 'w', NULL, "Sample every thread, running or waiting", record_waits},
    {"delay", 'd', "SECONDS", "The time between samples, such as 0.01 or 100us; 1ms by default",
     set_interval},
    {"output", 'o', "FILE", "Write .pb.gz, .folded, .speedscope.json or .html in place of a report",
     set_file},
};

static const Command command = {
    .name = "lapse record",
    .operands = "[--] COMMAND [ARGS]",
    .about =
        "Runs a dynamically linked program, and prints where its threads and its children spent their time\n"
        "to standard error, however it ends. The options from --format on are those of Profile.print.",
    .options = options,
    .apply_named = set_report,
};

static const char *set_report(const char *name, const char *value, void *recording)
{
    return report_options_set(&command, &((Recording *)recording)->report, name, value);
}

/* Before the program runs, so that a long run is not lost to a mistake in the options. */
static void check(const Recording *recording)
{
    lapse_message problem;
    report_options_check(&command, LAPSE_STORE_TIME, &recording->report);
    if (recording->output && lapse_save_check(recording->output, &problem) != LAPSE_OK)
        options_refuse(&command, "%s", problem.text);
}

static bool print_report(const lapse_profile *profile, const Recording *recording)
{
    char *text = NULL;
    size_t size = 0;
    lapse_message problem;
    const bool printed = lapse_report(profile, &recording->report, &text, &size, &problem) == LAPSE_OK;
    if (printed)
        fprintf(stderr, "\n%s", text);
    else
        fprintf(stderr, "%s: %s\n", command.name, problem.text);
    free(text);
    return printed;
}

/* If the file cannot be written, the report is all that will be left of the run. */
static bool save(const lapse_profile *profile, const Recording *recording)
{
    lapse_message message;
    if (lapse_profile_save(profile, recording->output, &recording->report, &message) != LAPSE_OK) {
        print_report(profile, recording);
        fprintf(stderr, "%s: %s\n", command.name, message.text);
        return false;
    }
    fprintf(stderr, "Saved to %s.\n", recording->output);
    profile_module_tell(&message);
    return true;
}

static bool report(const Recording *recording)
{
    lapse_profile *profile = NULL;
    const bool taken = lapse_profile_take(LAPSE_STORE_TIME, true, &profile) == LAPSE_OK &&
                       lapse_profile_add_sources(profile, NULL) == LAPSE_OK;
    if (!taken)
        fprintf(stderr, "%s: out of memory\n", command.name);
    const bool done = taken && (recording->output ? save : print_report)(profile, recording);
    lapse_profile_free(profile);
    return done;
}

/* A core file of this process would replace the program's. */
static void die_of(int number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    record_take_default_action(number);
}

int record_command(int argc, char **argv)
{
    Recording recording = {.mode = LAPSE_MODE_CPU, .report = report_options_for(STDERR_FILENO)};
    recording.report.C = true;
    recording.report.advice = (lapse_advice){command.name, "--wall", "--delay"};
    lapse_settings_get(&recording.sampling);
    report_options_add(options, NULL);
    int next = options_parse(&command, argc, argv, &recording);
    if (next == argc)
        options_refuse(&command, "no command was given");
    check(&recording);

    char *path = record_program_find(argv[next]);
    lapse_settings_set(&recording.sampling);
    RecordedRun run = record_session(path, argv + next, recording.mode);
    free(path);
    bool reported = run.was_reached && report(&recording);
    if (WIFSIGNALED(run.status))
        die_of(WTERMSIG(run.status));
    return WEXITSTATUS(run.status) || reported ? WEXITSTATUS(run.status) : EXIT_CANNOT_RECORD;
}
