/* `lapse profile --every`: a pprof file for each period of a run. */
#ifndef LAPSE_CLI_PERIODS_H
#define LAPSE_CLI_PERIODS_H

#include "stdlib-profile/lapse_profile.h"

typedef struct {
    const char *directory;
    double seconds;
    lapse_status (*drain)(lapse_profile **profile); /* gives what was sampled since its last call */
    lapse_report_options options;
} Periods;

/* Makes the directory if it is missing, and says whether files can be made in it. */
lapse_status periods_prepare(const char *directory, lapse_message *problem);

/* Call once, when sampling has started. */
lapse_status periods_start(const Periods *periods);
/* Saves the last, shorter period. Later calls do nothing. False if samples are left unsaved; their
 * report is then printed. */
bool periods_finish(void);

#endif
