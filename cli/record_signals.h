/* Whoever starts `lapse record` knows only the process id of its front (record_session.h). So the front
 * forwards the signals that it gets to the program, and stops when the program stops.
 *
 * A signal that was sent to the whole process group has reached the program already, and must not be
 * forwarded. A signal does not say how it was sent, so the front starts a listener: another process in
 * the group, whose id nobody else knows. If the listener got the signal too, it was sent to the group. */
#ifndef LAPSE_CLI_RECORD_SIGNALS_H
#define LAPSE_CLI_RECORD_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/signalfd.h>

typedef struct {
    pid_t program;  /* the caller sets it, unless there is none to forward to */
    pid_t parent;   /* of the front */
    int descriptor; /* can be read when a signal has come */

    pid_t listener;
    int to_listener;
    sigset_t inherited_mask;
    struct sigaction inherited_on_child;
} SignalForwarder;

/* Blocks nearly all signals, and starts the listener. `arguments` points into main's `argv`. On failure it
 * returns false and sets errno. */
bool forwarder_open(SignalForwarder *self, char **arguments);
/* Puts back the signal mask and the action of SIGCHLD. Call it in the child that will run the program. */
void forwarder_restore_signals(const SignalForwarder *self);
/* Forwards each pending signal that the program did not get directly, until one is for `lapse` itself.
 * Returns that, or zero once none is pending. SIGUSR1 is such a signal, and without a program all are. */
int forwarder_forward_pending(const SignalForwarder *self);
/* Sends a signal on, with its value. */
void forwarder_send(pid_t to, const struct signalfd_siginfo *info);
/* Stops the front with the signal that stopped the program. Returns when either one is continued. */
void forwarder_stop_with_program(const SignalForwarder *self, int number);
void forwarder_close(const SignalForwarder *self);

/* Raises the signal with its default action. For most signals that ends the process. */
void record_take_default_action(int number);

#endif
