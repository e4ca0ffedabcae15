/* macOS has only named POSIX semaphores. Mach's are unnamed, and as safe to post in a signal handler. */
#ifndef LAPSE_PLATFORM_SEMAPHORE_H
#define LAPSE_PLATFORM_SEMAPHORE_H

#include <errno.h>
#include <mach/mach_init.h>
#include <mach/semaphore.h>
#include <mach/task.h>

typedef semaphore_t sem_t;

static inline int sem_result(kern_return_t result)
{
    if (result == KERN_SUCCESS)
        return 0;
    errno = result == KERN_ABORTED ? EINTR : EINVAL;
    return -1;
}

static inline int sem_init(sem_t *semaphore, int shared, unsigned count)
{
    (void)shared;
    return sem_result(semaphore_create(mach_task_self(), semaphore, SYNC_POLICY_FIFO, (int)count));
}

static inline int sem_wait(sem_t *semaphore)
{
    return sem_result(semaphore_wait(*semaphore));
}

static inline int sem_post(sem_t *semaphore)
{
    return sem_result(semaphore_signal(*semaphore));
}

#endif
