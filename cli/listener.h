/* The socket on which `--serve` listens. */
#ifndef LAPSE_CLI_LISTENER_H
#define LAPSE_CLI_LISTENER_H

#include "stdlib-profile/lapse_profile.h"

/* `address` is PORT, HOST:PORT or [IPV6]:PORT. Without a host it is loopback, and port 0 is any free one.
 * Returns the socket and leaves its address in `message`, or returns -1 and leaves the reason there. */
int listener_open(const char *address, lapse_message *message);

#endif
