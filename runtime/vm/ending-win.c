/* ExitProcess ends the other threads before it tells any DLL, so no ccall has to be stopped. */
#include "runtime/vm/ending.h"

const bool os_exit_stops_threads = true;

void os_hold_standard_streams(void)
{
}

void os_stop_foreign_call(pthread_t thread)
{
    (void)thread;
}

void os_limit_exit(int status)
{
    (void)status;
}
