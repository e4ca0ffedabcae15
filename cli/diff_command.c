#include "cli/diff_command.h"

#include "cli/progress.h"
#include "cli/saved_profiles.h"
#include "stdlib-profile/module/binding.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    SavedSettings saved;
    double tolerance, limit; /* as shares */
} Settings;

static const char *set_share(const char *percent, double *share)
{
    *share = options_percent(percent) / 100;
    return *share >= 0 && isfinite(*share) ? NULL : "a number, 0 or more";
}

static const char *set_limit(const char *value, void *settings)
{
    return set_share(value, &((Settings *)settings)->limit);
}

static const char *set_tolerance(const char *value, void *settings)
{
    return set_share(value, &((Settings *)settings)->tolerance);
}

static Option options[OPTION_ROWS] = {
    {"fail-above", 0, "PERCENT", "Exit with 1 if the total grew by more, and a rise is marked", set_limit},
    {"tolerance", 0, "PERCENT", "How much the machine's speed may vary between runs; 15 by default",
     set_tolerance},
    {"output", 'o', "FILE.html", "Also write a page with a differential flame graph", saved_set_output},
    SAVED_INPUT_OPTIONS,
};

static const char *const REPORT_OPTIONS[] = {"C",       "threads", "tasks", "focus",  "ignore", "mine",
                                             "library", "width",   "color", "source", NULL};

static Command command = {
    .name = "lapse diff",
    .operands = "BEFORE AFTER",
    .about = "Shows which functions became slower or faster, and marks the changes that exceed noise.\n"
             "Each side is a profile in any format that `lapse report` reads, or a directory of them.",
};

int diff_command(int argc, char **argv)
{
    Settings settings = {.tolerance = LAPSE_DEFAULT_TOLERANCE, .limit = INFINITY};
    const SavedSettings *saved = &settings.saved;
    saved_parse(&command, options, REPORT_OPTIONS, argc, argv, &settings.saved);
    if (saved->operand_count != 2)
        options_refuse(&command, "two profiles are needed, not %zu", saved->operand_count);
    lapse_profile *before = saved_load(saved, saved->operands, 1),
                  *after = saved_load(saved, saved->operands + 1, 1);
    lapse_diff_options chosen = {saved->report, settings.tolerance, saved->output};
    lapse_diff_result result;
    lapse_message problem;
    progress_say("Comparing");
    saved_check(saved, lapse_diff(before, after, &chosen, &result, &problem), &problem);
    saved_print(saved, result.text, result.size);
    profile_module_tell(&problem);
    lapse_profile_free(before);
    lapse_profile_free(after);
    /* A mistyped --focus must not make a check that always passes. */
    if (isfinite(settings.limit) && isnan(result.growth)) {
        fprintf(stderr, "%s: neither side has samples for --fail-above to judge\n", command.name);
        return EXIT_TROUBLE;
    }
    if (!result.marked_worse || result.growth <= settings.limit)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s: the total grew by more than %g%%\n", command.name, 100 * settings.limit);
    return EXIT_FAILURE;
}
