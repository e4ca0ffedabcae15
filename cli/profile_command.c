#include "cli/profile_command.h"

#include "cli/operand.h"
#include "cli/paths.h"
#include "cli/periods.h"
#include "cli/profile_session.h"
#include "cli/report_options.h"
#include "cli/server.h"
#include "runtime/vm/heap_sampling.h"
#include "stdlib-profile/module/binding.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Program program;
    ProfileSession session;
    bool wall, allocations;
} Settings;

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
    uint64_t *interval_ns = &((Settings *)data)->session.sampling.interval_ns;
    return profile_module_interval(options_seconds(value), interval_ns) ? NULL : PROFILE_DELAY_HELP;
}

static const char *set_sample_rate(const char *value, void *data)
{
    double rate = options_number(value);
    ((Settings *)data)->session.sample_rate = rate;
    return rate > 0 && rate <= 1 ? NULL : "above 0 and at most 1";
}

static const char *set_threads(const char *value, void *data)
{
    ((Settings *)data)->session.sampling.threads = value;
    return lapse_selection_is_valid(value) ? NULL : LAPSE_SELECTION_HELP;
}

static const char *set_output(const char *value, void *data)
{
    /* The program may change its directory. */
    char *path = paths_for_process(value, getpid());
    ((Settings *)data)->session.output = paths_absolute(path);
    free(path);
    return *value ? NULL : "a path";
}

static const char *set_period(const char *value, void *data)
{
    return periods_parse(value, &((Settings *)data)->session.period);
}

static const char *set_address(const char *value, void *data)
{
    ((Settings *)data)->session.address = value;
    return NULL;
}

static const char *set_report_option(const char *name, const char *value, void *data);

static Option options[OPTION_ROWS] = {
    {"wall", 'w', NULL, "Sample every task, running or waiting", choose_wall},
    {"allocs", 'a', NULL, "Sample allocations", choose_allocations},
    {"delay", 'd', "SECONDS", "The time between samples, such as 0.01 or 100us; 1ms by default", set_delay},
    {"sample-rate", 0, "FRACTION", "With --allocs, the share to sample; by default it falls as they come",
     set_sample_rate},
    {"threads", 't', "PATTERN", "Sample only these threads and tasks, by id or name", set_threads},
    {"output", 'o', "FILE", "Also save the profile, as .pb.gz, .folded, .speedscope.json or .html",
     set_output},
    {"every", 0, "PERIOD", PERIODS_HELP, set_period},
    {"serve", 0, "[HOST:]PORT", SERVER_HELP, set_address},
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
    return report_options_set(&command, &((Settings *)data)->session.report, name, value);
}

static lapse_mode chosen_mode(const Settings *settings)
{
    if (settings->wall && settings->allocations)
        options_refuse(&command, "--wall and --allocs cannot be used together");
    if (!settings->allocations && settings->session.sample_rate != HEAP_FALLING_RATE)
        options_refuse(&command, "--sample-rate is for --allocs; --delay sets how often time is sampled");
    return settings->allocations ? LAPSE_MODE_ALLOCATIONS : settings->wall ? LAPSE_MODE_WALL : LAPSE_MODE_CPU;
}

int profile_command(int argc, char **argv)
{
    Settings settings = {
        .program = {.compile = COMPILE_AUTO, .data = &settings.session},
        .session = {.sample_rate = HEAP_FALLING_RATE, .report = report_options_for(STDERR_FILENO)}};
    ProfileSession *session = &settings.session;
    lapse_settings_get(&session->sampling);
    report_options_add(options, NULL);
    int next = options_parse(&command, argc, argv, &settings);
    session->mode = chosen_mode(&settings);
    session->report.advice =
        (lapse_advice){command.name, "--wall", settings.allocations ? "--sample-rate" : "--delay"};
    report_options_check(&command, profile_session_store(session->mode), &session->report);
    if (session->address &&
        (session->output || settings.allocations || session->report.source == LAPSE_SOURCE_EMBED))
        options_refuse(&command, "--serve cannot be used with -o, --allocs or --source");
    if (next == argc)
        options_refuse(&command, "no program was given");
    Program *program = &settings.program;
    program->file = argv[next++];
    program->arguments = argv + next;
    program->argument_count = argc - next;
    /* A file that cannot be read gets its error, and no empty report after it. */
    program->body =
        operand_check_source(&command, program->file) ? profile_session_run : program_include_file;
    periods_check_output(&command, session->output, session->period);
    return program_run(program);
}
