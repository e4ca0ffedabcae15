#include "cli/saved_profiles.h"

#include "cli/paths.h"
#include "cli/progress.h"
#include "stdlib-profile/module/binding.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *saved_set_output(const char *value, void *settings)
{
    ((SavedSettings *)settings)->output = value;
    return NULL;
}

const char *saved_set_sample_type(const char *value, void *settings)
{
    ((SavedSettings *)settings)->sample_type = value;
    return NULL;
}

const char *saved_use_local_source(const char *value, void *settings)
{
    (void)value;
    ((SavedSettings *)settings)->local_source = true;
    return NULL;
}

static const char *set_report_option(const char *name, const char *value, void *data)
{
    SavedSettings *settings = data;
    return report_options_set(settings->command, &settings->report, name, value);
}

static void take_operand(const char *operand, void *data)
{
    SavedSettings *settings = data;
    settings->operands[settings->operand_count++] = operand;
}

static _Noreturn void fail(const SavedSettings *settings, const char *subject, const char *complaint)
{
    progress_end();
    fprintf(stderr, "%s: %s%s\n", settings->command->name, subject, complaint);
    exit(EXIT_TROUBLE);
}

void saved_check(const SavedSettings *settings, lapse_status status, const lapse_message *problem)
{
    if (status != LAPSE_OK)
        fail(settings, "", problem ? problem->text : lapse_status_text(status));
}

void saved_parse(Command *command, Option options[OPTION_ROWS], const char *const *only, int argc,
                 char **argv, SavedSettings *settings)
{
    report_options_add(options, only);
    command->options = options;
    command->apply_named = set_report_option;
    command->take_operand = take_operand;
    /* Operands only ever move towards the front, over words that have been read. */
    *settings = (SavedSettings){command, report_options_for(STDOUT_FILENO), .operands = (const char **)argv};
    settings->report.advice = (lapse_advice){NULL, "--wall for the next recording", NULL};
    options_parse(command, argc, argv, settings);
    lapse_message problem;
    if (settings->output)
        saved_check(settings, lapse_save_check(settings->output, &problem), &problem);
}

typedef struct {
    const SavedSettings *settings;
    lapse_profile *sum;
    size_t file_count;
} Loading;

static void load_file(const char *path, void *data)
{
    Loading *loading = data;
    lapse_message problem;
    progress_say("Reading file %zu", ++loading->file_count);
    saved_check(loading->settings,
                lapse_profile_load(path, loading->settings->sample_type, &loading->sum, &problem), &problem);
}

lapse_profile *saved_load(const SavedSettings *settings, const char *const *paths, size_t count)
{
    Loading loading = {settings, NULL, 0};
    for (size_t i = 0; i < count; i++) {
        size_t loaded = loading.file_count;
        if (!paths_list(paths[i], load_file, &loading))
            load_file(strcmp(paths[i], "-") == 0 ? "/dev/stdin" : paths[i], &loading);
        if (loading.file_count == loaded)
            fail(settings, paths[i], " is a directory with no files");
    }
    saved_check(settings, profile_module_match_sources(loading.sum), NULL);
    if (settings->local_source)
        saved_check(settings, lapse_profile_add_sources(loading.sum, NULL), NULL);
    return loading.sum;
}

void saved_print(const SavedSettings *settings, char *text, size_t size)
{
    progress_end();
    if (fwrite(text, 1, size, stdout) != size || fflush(stdout) != 0)
        fail(settings, "the report cannot be written: ", strerror(errno));
    free(text);
}
