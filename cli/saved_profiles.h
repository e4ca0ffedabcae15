/* What `lapse report` and `lapse diff` share. Each function ends the process at a failure, with a message. */
#ifndef LAPSE_CLI_SAVED_PROFILES_H
#define LAPSE_CLI_SAVED_PROFILES_H

#include "cli/report_options.h"

/* As in diff(1), 1 is left for a difference. */
enum { EXIT_TROUBLE = 2 };

/* A command's settings must start with this. */
typedef struct {
    const Command *command;
    lapse_report_options report;
    const char *output, *sample_type;
    bool local_source;
    const char **operands;
    size_t operand_count;
} SavedSettings;

const char *saved_set_output(const char *value, void *settings);
const char *saved_set_sample_type(const char *value, void *settings);
const char *saved_use_local_source(const char *value, void *settings);

#define SAVED_INPUT_OPTIONS                                                                                  \
    {"sample-type", 0, "NAME", "The column of a pprof file to read, such as inuse_space",                    \
     saved_set_sample_type},                                                                                 \
    {                                                                                                        \
        "local-source", 0, NULL, "Also quote local files for which the profile has no hash",                 \
            saved_use_local_source                                                                           \
    }

/* Completes the command with the report's options that `only` lists, and parses its arguments. */
void saved_parse(Command *command, Option options[OPTION_ROWS], const char *const *only, int argc,
                 char **argv, SavedSettings *settings);

/* The sum of files, and of all the files in directories. */
lapse_profile *saved_load(const SavedSettings *settings, const char *const *paths, size_t count);

void saved_check(const SavedSettings *settings, lapse_status status, const lapse_message *problem);
/* Writes the text to standard output, and frees it. */
void saved_print(const SavedSettings *settings, char *text, size_t size);

#endif
