/* Runs a program with the profiler preloaded, and gathers its samples in this process's time store. */
#ifndef LAPSE_CLI_RECORD_SESSION_H
#define LAPSE_CLI_RECORD_SESSION_H

#include "runtime/api/lapse.h"

typedef struct {
    int status;       /* as from waitpid */
    bool was_reached; /* by the profiler; if not, that has been said */
} RecordedRun;

/* Returns when the program has ended. This process is left with most signals blocked, and with none
 * of the descriptors that it inherited but standard error. */
RecordedRun record_session(const char *path, char **arguments, lapse_mode mode);

#endif
