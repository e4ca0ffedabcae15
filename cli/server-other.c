#include "cli/server.h"

#include <stdio.h>

bool server_start(const char *address, const CaptureSource *source, lapse_message *problem)
{
    (void)address;
    (void)source;
    snprintf(problem->text, sizeof problem->text, "--serve works only on Linux");
    return false;
}

void server_finish(void)
{
}
