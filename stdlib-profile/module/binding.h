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

/* Adds source text if the options are null or their format quotes it. The user's source that has no file,
 * such as the REPL's, is found only on a hosted thread. */
lapse_status profile_module_add_sources(lapse_profile *profile, const lapse_report_options *options);
/* Gives a loaded profile the text of the library's files, and of any that have run, where the hash matches.
 */
lapse_status profile_module_match_sources(lapse_profile *profile);
/* Prints to standard error what a successful save left for the user, if anything. */
void profile_module_tell(const lapse_message *notice);

/* Writes a report to standard error, or else why there is none. `status` is that of taking the profile. */
void profile_module_print(lapse_status status, const lapse_profile *profile,
                          const lapse_report_options *options);

/* Has the program's `clear` of a store call `drain` instead, for whoever else needs the samples. */
void profile_module_intercept_clear(lapse_store store, void (*drain)(void));

/* For the module's own files. */
void profile_sampling_install(void);
void profile_printing_install(void);
void profile_files_install(void);
/* A report as a hosted String. */
void *profile_module_report(const lapse_profile *profile, const lapse_report_options *options,
                            const char *path);
/* A String as a path or a name; null for the empty one. */
const char *profile_module_text(const void *value);
/* Frees the text, and gives a hosted String of it. */
void *profile_module_string(char *text, size_t size);
/* Raises unless the status is LAPSE_OK. */
void profile_module_check(lapse_status status);
void profile_module_explain(lapse_status status, const lapse_message *problem);

#endif
