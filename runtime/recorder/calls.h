/* To the system call that a thread is in, a stop looks like a signal. These functions undo what the program
 * could notice of that. The thread is stopped throughout. For x86-64. */
#ifndef LAPSE_RECORDER_CALLS_H
#define LAPSE_RECORDER_CALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

typedef struct {
    pid_t process, thread;
    struct user_regs_struct registers; /* as the program must find them after the call */
    uintptr_t rest_of_message;         /* of sendmmsg, while the rest of one message is being sent */
} interrupted_call;

/* Has the kernel make the call again if the stop made it fail. */
void call_restart_if_failed(interrupted_call *self);
/* Whether the call has moved only part of its data, where it would have gone on but for a signal. */
bool call_was_cut_short(const interrupted_call *self);
/* Sets the thread up to make the same call for the rest of the data. False if nothing is left. */
bool call_prepare_rest(interrupted_call *self);
/* Follows that call, and adds what it moved to the result. Returns whether it is worth making again. */
bool call_add_rest(interrupted_call *self);
/* Puts back the registers, with the result so far. */
void call_restore(interrupted_call *self);

#endif
