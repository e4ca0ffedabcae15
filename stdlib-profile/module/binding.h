/* The C side of the hosted Profile module. */
#ifndef LAPSE_PROFILE_MODULE_BINDING_H
#define LAPSE_PROFILE_MODULE_BINDING_H

#include "stdlib-profile/lapse_profile.h"

/* Registers the module's services, and makes SIGUSR1 profile the program for a second.
 * Call it once, on the first hosted thread. */
void profile_module_install(void);

#define PROFILE_DELAY_HELP "a number of seconds from 1e-6 to 86400"
/* False if a delay is out of range. */
bool profile_module_interval(double delay, uint64_t *interval_ns);

/* Adds source text if the options' format quotes it. Source that has no file, such as the REPL's, is found
 * only on a hosted thread. */
lapse_status profile_module_add_sources(lapse_profile *profile, const lapse_report_options *options);

/* Writes a report to standard error, or else why there is none. `status` is that of taking the profile. */
void profile_module_print(lapse_status status, const lapse_profile *profile,
                          const lapse_report_options *options);

/* For the module's own files. */
void profile_sampling_install(void);
void profile_printing_install(void);
/* Raises unless the status is LAPSE_OK. */
void profile_module_check(lapse_status status);

#endif
