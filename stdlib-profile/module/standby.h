/* A thread that sleeps until a signal handler asks it for work that the handler may not do itself. */
#ifndef LAPSE_PROFILE_MODULE_STANDBY_H
#define LAPSE_PROFILE_MODULE_STANDBY_H

#include <semaphore.h>
#include <stdbool.h>
#include <sys/types.h>

/* It must last as long as the process. */
typedef struct {
    void (*work)(void);
    sem_t requests, answers;
    pid_t process;
} Standby;

bool standby_start(Standby *standby, void (*work)(void));

/* These two may be called from a signal handler, and keep errno. False in the child of a fork, which has no
 * such thread. */
bool standby_request(Standby *standby);
/* Returns when the work has been done once more. */
void standby_await(Standby *standby);

#endif
