#include "stdlib-profile/message.h"

#include <stdarg.h>
#include <stdio.h>

lapse_status message_fail(lapse_message *problem, lapse_status status, const char *format, ...)
{
    /* An argument may be the earlier message. */
    lapse_message message;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    for (unsigned char *at = (unsigned char *)message.text; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            at[0] = at[1] = '?';
        if (*at < ' ' || *at == 0x7f)
            *at = '?';
    }
    *problem = message;
    return status;
}

lapse_status message_refuse_null(lapse_message *problem)
{
    return problem ? message_fail(problem, LAPSE_ERROR_ARGUMENT, "a pointer that is needed is null")
                   : LAPSE_ERROR_ARGUMENT;
}
