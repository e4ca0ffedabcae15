/* A seccomp filter may kill the program for a call that only the sampler makes, so sampling ends first. */
#ifndef LAPSE_PRELOAD_SANDBOX_H
#define LAPSE_PRELOAD_SANDBOX_H

#include <stdbool.h>

/* Before a system call, with its arguments. */
void sandbox_note_call(long number, const long *arguments);
/* Whether only the program's own system calls may be made. */
bool sandbox_is_closed(void);

#endif
