/* A report's options, as the library holds them. */
#ifndef LAPSE_PROFILE_OPTIONS_H
#define LAPSE_PROFILE_OPTIONS_H

#include "stdlib-profile/lapse_profile.h"

/* A copy of a caller's options, whose struct may be smaller or larger than the library's. */
lapse_report_options options_from_caller(const lapse_report_options *options, size_t options_size);

#endif
