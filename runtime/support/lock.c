#include "runtime/support/lock.h"
#include "runtime/support/system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

enum { ATTEMPTS = 200, ATTEMPT_PAUSE_NS = 1000000 };

static pthread_mutex_t mutexes[LOCK_COUNT] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                              PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static void (*_Atomic reset_in_child)(void);

void lock_take(lock_id lock)
{
    pthread_mutex_lock(&mutexes[lock]);
}

bool lock_take_or_give_up(lock_id lock)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (pthread_mutex_trylock(&mutexes[lock]) == 0)
            return true;
        system_sleep(ATTEMPT_PAUSE_NS);
    }
    return false;
}

void lock_drop(lock_id lock)
{
    pthread_mutex_unlock(&mutexes[lock]);
}

/* Runs before a fork. Holding LOCK_SAMPLER also stops the sampler from sending signals, each of which would
 * make the kernel restart the fork. */
static void take_all(void)
{
    for (lock_id lock = 0; lock < LOCK_COUNT; lock++)
        lock_take(lock);
}

static void drop_all(void)
{
    for (lock_id lock = 0; lock < LOCK_COUNT; lock++)
        lock_drop(lock);
}

static void enter_child(void)
{
    drop_all();
    void (*reset)(void) = reset_in_child;
    if (reset)
        reset();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(take_all, drop_all, enter_child);
}

void lock_on_fork(void (*reset)(void))
{
    reset_in_child = reset;
}
