#include "cli/record_command.h"

#include "cli/paths.h"
#include "cli/periods.h"
#include "cli/record_session.h"
#include "cli/report_options.h"
#include "cli/server.h"
#include "stdlib-profile/module/binding.h"

#include <limits.h>
#include <unistd.h>

static const char *record_waits(const char *value, void *recording)
{
    (void)value;
    ((Recording *)recording)->plan.mode = LAPSE_MODE_WALL;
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

static const char *set_process(const char *value, void *recording)
{
    const double id = options_number(value);
    if (!(id >= 1 && id <= INT_MAX) || id != (pid_t)id)
        return "the id of a process";
    ((Recording *)recording)->plan.process = (pid_t)id;
    return NULL;
}

static const char *set_duration(const char *value, void *recording)
{
    const double seconds = options_seconds(value), year = 365.0 * 24 * 3600;
    ((Recording *)recording)->duration = seconds;
    return seconds > 0 && seconds <= year ? NULL : "a time of up to a year, such as 30s or 5m";
}

static const char *set_period(const char *value, void *recording)
{
    return periods_parse(value, &((Recording *)recording)->period);
}

static const char *set_address(const char *value, void *recording)
{
    ((Recording *)recording)->address = value;
    return NULL;
}

static const char *set_event(const char *value, void *recording)
{
    ((Recording *)recording)->plan.event = value;
    return NULL;
}

static const char *keep_arguments(const char *value, void *recording)
{
    (void)value;
    ((Recording *)recording)->plan.arguments = LAPSE_ARGUMENTS_ALL;
    return NULL;
}

static const char *take_requests(const char *value, void *recording)
{
    (void)value;
    ((Recording *)recording)->is_controlled = true;
    return NULL;
}

static const char *set_report(const char *name, const char *value, void *recording);

static Option options[OPTION_ROWS] = {
    {"pid", 'p', "PID", "Record a process that is running, in place of a command", set_process},
    {"duration", 0, "TIME", "Stop recording after this long, such as 30s; the program goes on", set_duration},
    {"event", 'e', "EVENT", "Count " LAPSE_RECORDER_EVENTS, set_event},
    {"wall", 'w', NULL, "Sample every thread, running or waiting", record_waits},
    {"delay", 'd', "SECONDS", "The time between samples, such as 0.01 or 100us; 1ms by default",
     set_interval},
    {"output", 'o', "FILE", "Write .pb.gz, .folded, .speedscope.json or .html in place of a report",
     set_file},
    {"every", 0, "PERIOD", PERIODS_HELP, set_period},
    {"serve", 0, "[HOST:]PORT", SERVER_HELP, set_address},
    {"arguments", 0, NULL, "Name each process with all its arguments, in saved files too", keep_arguments},
    {"control", 0, NULL, "With --pid, record as the Julia package asks on standard input", take_requests},
};

static const Command command = {
    .name = "lapse record",
    .operands = "[--] COMMAND [ARGS] | -p PID",
    .about =
        "Runs a program or attaches to one, and prints where its threads and its children spent their time\n"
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
    if (!recording->command == !recording->plan.process)
        options_refuse(&command,
                       recording->command ? "give a command or --pid, not both" : "no command was given");
    if (recording->is_controlled && (recording->command || recording->plan.event))
        options_refuse(&command, "--control needs --pid, and records only time");
    if (recording->plan.event && recording->plan.mode == LAPSE_MODE_WALL)
        options_refuse(&command, "--wall and --event cannot be used together");
    if (recording->address &&
        (recording->output || recording->plan.event || recording->is_controlled ||
         recording->plan.arguments == LAPSE_ARGUMENTS_ALL || recording->report.source == LAPSE_SOURCE_EMBED))
        options_refuse(&command,
                       "--serve cannot be used with -o, --event, --control, --arguments or --source");
    report_options_check(&command, LAPSE_STORE_TIME, &recording->report);
}

void record_prepare_output(Recording *recording)
{
    if (recording->output)
        recording->output = paths_for_process(recording->output, recording->plan.process);
    periods_check_output(&command, recording->output, recording->period);
}

int record_command(int argc, char **argv)
{
    Recording recording = {.plan.mode = LAPSE_MODE_CPU, .report = report_options_for(STDERR_FILENO)};
    recording.report.advice = (lapse_advice){command.name, "--wall", "--delay"};
    lapse_settings_get(&recording.sampling);
    report_options_add(options, NULL);
    const int next = options_parse(&command, argc, argv, &recording);
    recording.command = next < argc ? argv + next : NULL;
    if (recording.plan.arguments == LAPSE_ARGUMENTS_FILES && !recording.output)
        recording.plan.arguments = recording.address ? LAPSE_ARGUMENTS_NONE : LAPSE_ARGUMENTS_FITTING;
    recording.plan.has_all_children = recording.address;
    check(&recording);
    return recording.is_controlled ? record_control(&recording) : record_front(&recording, argv);
}
