/* The options of a report, as rows in a command's table. */
#ifndef LAPSE_CLI_REPORT_OPTIONS_H
#define LAPSE_CLI_REPORT_OPTIONS_H

#include "cli/options.h"
#include "stdlib-profile/lapse_profile.h"

enum { OPTION_ROWS = 40 };

/* Adds them after the command's own, which win where a name is in both. `only` lists those to add and ends in
 * a null pointer; null adds all. */
void report_options_add(Option options[OPTION_ROWS], const char *const *only);

/* For a command's `apply_named`. */
const char *report_options_set(const Command *command, lapse_report_options *options, const char *name,
                               const char *value);

#endif
