#ifndef LAPSE_PROFILE_MESSAGE_H
#define LAPSE_PROFILE_MESSAGE_H

#include "stdlib-profile/lapse_profile.h"

/* Leaves a message, with any control characters replaced, and returns `status`. */
lapse_status message_fail(lapse_message *problem, lapse_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* For a null argument, which may be `problem` itself. */
lapse_status message_refuse_null(lapse_message *problem);

#endif
