/* The locks and waits of hosted tasks. A thread that has to wait does so in thread_wait, so that a
 * profile can say why and for whom. */
#ifndef LAPSE_VM_SERVICES_LOCK_H
#define LAPSE_VM_SERVICES_LOCK_H

#include "runtime/api/lapse.h"

/* Something to sleep on. A sleeper reads `wakeups`, counts itself in, tests its condition, and sleeps
 * only while `wakeups` is unchanged. A waker changes the condition first, and makes a system call only if
 * it then sees a sleeper. It counts out those that it wakes, so that they cost no more system calls while
 * they wait for a CPU; any other sleeper counts itself out. */
typedef struct {
    _Atomic uint32_t wakeups, sleepers;
} Signal;

/* Its holder may take it again. All zeros is a free lock. */
typedef struct {
    _Atomic uint64_t owner; /* a task id, or zero */
    int64_t depth;          /* only the owner touches these two */
    int64_t slow_waits;     /* in a row, for any signal that the lock guards */
    Signal released;
} Lock;

/* May raise InterruptException, and has then not taken the lock. */
void lock_acquire(Lock *lock, lapse_state cause);
/* False if another task holds it. */
bool lock_try(Lock *lock);
/* Raises if the caller does not hold it. */
void lock_release(Lock *lock);

#endif
