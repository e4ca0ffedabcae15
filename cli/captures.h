/* Profiles of stretches of time that may overlap. They share one sampler, which runs only while a capture is
 * open. One thread makes all these calls. */
#ifndef LAPSE_CLI_CAPTURES_H
#define LAPSE_CLI_CAPTURES_H

#include "stdlib-profile/lapse_profile.h"

typedef struct {
    bool (*set_sampling)(bool is_on);               /* false if it cannot start */
    lapse_status (*drain)(lapse_profile **profile); /* gives what was sampled since its last call */
    lapse_report_options options;
} CaptureSource;

typedef struct Capture {
    lapse_profile *profile;
    lapse_status status;
    struct Capture *next;
} Capture;

typedef struct {
    CaptureSource source;
    Capture *open;
} Captures;

bool capture_open(Captures *all, Capture *capture);
/* Gives a pprof file that the caller frees, with neither the text nor the hash of any source. */
lapse_status capture_close(Captures *all, Capture *capture, char **bytes, size_t *size);

#endif
