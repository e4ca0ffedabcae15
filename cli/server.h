/* `--serve`: answers /debug/pprof/profile?seconds=N over HTTP, as Go's programs do. */
#ifndef LAPSE_CLI_SERVER_H
#define LAPSE_CLI_SERVER_H

#include "cli/captures.h"

#define SERVER_HELP "Sample only when /debug/pprof/profile is fetched; a bare port means loopback"

/* Listens, says where on standard error, and answers from a thread of its own. A process has one server. */
bool server_start(const char *address, const CaptureSource *source, lapse_message *problem);
/* Gives the clients that are waiting what has been sampled for them, and stops listening. */
void server_finish(void);

#endif
