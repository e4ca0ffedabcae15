/* macOS has no perf, and its debugger and exceptions follow frame records without being told. */
#include "jit/tools.h"

#include <errno.h>

bool tools_enable(Tool tool)
{
    (void)tool;
    errno = ENOTSUP;
    return false;
}

Announcement *tools_announce(const lapse_object *object, lapse_code code)
{
    (void)object, (void)code;
    return NULL;
}

void tools_withdraw(Announcement *announcement)
{
    (void)announcement;
}
