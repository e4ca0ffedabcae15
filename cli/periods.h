/* `--every`: a pprof file for each period of a run. */
#ifndef LAPSE_CLI_PERIODS_H
#define LAPSE_CLI_PERIODS_H

#include "cli/options.h"
#include "stdlib-profile/lapse_profile.h"

typedef struct {
    const char *directory;
    double seconds;
    lapse_status (*drain)(lapse_profile **profile); /* gives what was sampled since its last call */
    lapse_report_options options;
} Periods;

#define PERIODS_HELP "Save a pprof file for each period, such as 10s, in the directory of -o"

/* As Option.apply. */
const char *periods_parse(const char *value, double *seconds);
/* Refuses an `output` that cannot be written: a directory with a period, which is made if it is missing, and
 * otherwise a file or null. Call it before the program runs, so that a long run is not lost to a mistyped
 * path. */
void periods_check_output(const Command *command, const char *output, double seconds);

/* Call once, when sampling has started. */
lapse_status periods_start(const Periods *periods);
/* Saves the last, shorter period. Later calls do nothing. False if samples are left unsaved; their
 * report is then printed. */
bool periods_finish(void);

#endif
