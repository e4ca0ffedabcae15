/* On arm64 a system call's result takes the place of its first argument, and a tracer cannot read the
 * kernel's copy. So a call that a stop has failed with EINTR cannot be made again, and no thread is ever
 * stopped. */
#include "runtime/recorder/stops.h"

#include <stddef.h>

const bool stops_are_supported = false;

stop *stop_request(pid_t process, pid_t thread, bool traces_sibling)
{
    (void)process, (void)thread, (void)traces_sibling;
    return NULL;
}

stop_status stop_poll(stop *self, bool traces_first_thread, stopped_thread *seen)
{
    (void)self, (void)traces_first_thread, (void)seen;
    return STOP_OVER;
}

stop_status stop_release(stop *self)
{
    (void)self;
    return STOP_OVER;
}

void stop_free(stop *self, bool is_own_child)
{
    (void)self, (void)is_own_child;
}
