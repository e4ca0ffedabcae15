/* The recorder stands where the program would have stood, so whoever signals or waits for it must find the
 * program.
 *
 * A signal does not say whether it was sent to a process or to its whole group, which the program is in too.
 * A witness tells: it is another process in the group, whose id nobody knows. */
#ifndef LAPSE_CLI_RECORD_SIGNALS_H
#define LAPSE_CLI_RECORD_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

typedef struct {
    pid_t program;  /* the caller sets it */
    int descriptor; /* can be read when a signal has come */

    pid_t witness;
    int to_witness;
    sigset_t inherited_mask;
    struct sigaction inherited_on_child;
} StandIn;

/* Blocks nearly all signals. `arguments` is the end of those of main. False, with errno, on failure. */
bool stand_in_open(StandIn *self, char **arguments);
/* In the child that is to become the program. */
void stand_in_give_back(const StandIn *self);
/* Passes on the signals that have come and that the program did not get by itself. */
void stand_in_pass_on(const StandIn *self);
/* Stops by the signal that stopped the program. Returns when either has been continued. */
void stand_in_stop(const StandIn *self, int number);
void stand_in_close(const StandIn *self);

/* Takes the signal's default action, which for most is not to return. */
void record_suffer(int number);

#endif
