/* The process of `lapse record` that the user started is its front, which stands in for the program: it
 * passes signals on, stops when the program stops, and ends as the program ends (record_front.c). Its child,
 * the recorder, starts the program, samples it and reports (record_session.c).
 *
 * The recorder is in a process group of its own, so that killing or stopping `lapse` never catches it while
 * it holds a thread of the program's. It is the program's parent, because Yama lets only an ancestor trace.
 */
#ifndef LAPSE_CLI_RECORD_SESSION_H
#define LAPSE_CLI_RECORD_SESSION_H

#include "cli/record_signals.h"
#include "runtime/api/lapse_recorder.h"
#include "stdlib-profile/lapse_profile.h"

/* As in env(1), so that the statuses below these stay the command's own. */
enum { EXIT_CANNOT_RECORD = 125, EXIT_CANNOT_RUN, EXIT_NOT_FOUND };

typedef struct {
    char **command; /* null to attach to `plan.process` */
    lapse_recorder_plan plan;
    lapse_settings sampling;
    lapse_report_options report;
    const char *output, *address; /* of -o and of --serve, or null */
    bool is_controlled;
    double duration, period; /* in seconds, or zero */
} Recording;

/* From the recorder to the front. In the other direction, any byte asks for the report so far, and the end of
 * the stream ends the recording. */
typedef struct {
    enum { PROGRAM_STARTED, PROGRAM_STOPPED, RECORDING_ENDED } kind;
    int value; /* the program's id, the signal, or the status as waitpid gives it */
} RecorderMessage;

/* Completes the path of -o, once the program's id is known, and exits if it cannot be written. */
void record_prepare_output(Recording *recording);
/* Returns the status with which to exit, or dies of the program's signal. */
int record_front(Recording *recording, char **arguments);
/* `to_front` is a socket. */
_Noreturn void record_session(Recording *recording, const SignalForwarder *signals, int to_front);
/* In place of those two, for --control. */
int record_control(Recording *recording);
/* The recorder takes descriptors for each recorded file and thread. */
void record_raise_file_limit(void);
/* Closes the descriptors that were inherited, but for standard error. The other end of a pipe must see it
 * close when the program closes it. */
void record_close_inherited(void);
/* Prints the complaint, and ends the process. */
_Noreturn void record_give_up(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* ---- In record_report.c. Each says why if it fails ---- */

/* With --serve, a byte that is 1 or 0 comes through the socket `to_session` to ask that sampling start or
 * stop. The session answers with a byte when it has. */
bool record_report_start(const Recording *recording, lapse_recorder *recorder, int to_session);
/* Prints from another thread, so that no stopped thread waits for it. */
void record_report_so_far(void);
/* Prints or saves, after lapse_recorder_finish. */
bool record_report_finish(void);

#endif
