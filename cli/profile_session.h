/* A hosted program's whole run under the sampler, and its report however the run ends. */
#ifndef LAPSE_CLI_PROFILE_SESSION_H
#define LAPSE_CLI_PROFILE_SESSION_H

#include "cli/program.h"
#include "stdlib-profile/lapse_profile.h"

typedef struct {
    lapse_mode mode;
    double sample_rate; /* of allocations */
    lapse_settings sampling;
    lapse_report_options report;
    const char *output;  /* an absolute path, or null */
    double period;       /* in seconds; zero for one profile of the whole run */
    const char *address; /* of --serve, or null */
} ProfileSession;

/* A Program's body, whose data is a ProfileSession. The report is printed when the process exits, or dies of
 * a signal. */
void profile_session_run(const Program *program);

/* Where the samples of a mode go. */
lapse_store profile_session_store(lapse_mode mode);

#endif
