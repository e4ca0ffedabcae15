/* The options of a report, as rows in a command's table. */
#ifndef LAPSE_CLI_REPORT_OPTIONS_H
#define LAPSE_CLI_REPORT_OPTIONS_H

#include "cli/options.h"
#include "stdlib-profile/lapse_profile.h"

enum { OPTION_ROWS = 40 };

/* Adds them after the command's own, which win where a name is in both. `only` lists those to add and ends in
 * a null pointer; null adds all. */
void report_options_add(Option options[OPTION_ROWS], const char *const *only);

/* The defaults of a command's report: the summary, fitted to the descriptor that it goes to. */
lapse_report_options report_options_for(int descriptor);

/* Refuses options that do not suit the store's samples. */
void report_options_check(const Command *command, lapse_store store, const lapse_report_options *options);

/* For a command's `apply_named`. */
const char *report_options_set(const Command *command, lapse_report_options *options, const char *name,
                               const char *value);

#endif
