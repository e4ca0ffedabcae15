#ifndef LAPSE_PROFILE_MESSAGE_H
#define LAPSE_PROFILE_MESSAGE_H

#include "stdlib-profile/lapse_profile.h"

/* Leaves a message, with any control characters replaced, and returns `status`. */
lapse_status message_fail(lapse_message *problem, lapse_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
