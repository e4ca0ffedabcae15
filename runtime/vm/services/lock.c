#include "runtime/vm/services/lock.h"

#include "runtime/vm/clock.h"
#include "runtime/vm/os/os.h"
#include "runtime/vm/services/services.h"
#include "runtime/vm/thread.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

/* Each release wakes the sleepers so that they can name the new holder. The limit keeps a long queue
 * from taking quadratic time. The spin is about as long as a sleep and a wake would take. */
enum { WOKEN_BY_RELEASE = 32, SPINS = 2000 };

/* Waking a sleeper on another CPU takes tens of microseconds, so a wait first watches for that long. Once
 * PATIENCE waits in a row were not quick, as many as RESPITE go straight to sleep: a task that is really
 * idle then uses next to no CPU. */
enum { WATCH_NS = 50000, QUICK_NS = 3000, PATIENCE = 4, RESPITE = 256 };

/* A thread that finds a lock taken keeps away from it for this long. The holder can then take it many times
 * in its own CPU's cache, as when it fills a channel. */
enum { BACK_OFF_NS = 1500 };

typedef struct {
    Signal *signal;
    uint32_t seen;
    bool woken;
} Sleeper;

/* A futex, since a condition variable would sleep through Ctrl-C. */
static void sleep_on_futex(void *data)
{
    Sleeper *sleeper = data;
    sleeper->woken = os_wait_on(&sleeper->signal->wakeups, sleeper->seen);
}

/* For a caller that has counted itself in. */
static void sleep_on(Signal *signal, uint32_t seen, lapse_state cause, uint64_t holder)
{
    Sleeper sleeper = {signal, seen, false};
    thread_wait(cause, holder, sleep_on_futex, &sleeper);
    if (!sleeper.woken)
        signal->sleepers--;
}

static void wake_sleepers(Signal *signal, int most)
{
    long woken = os_wake(&signal->wakeups, most);
    if (woken > 0)
        signal->sleepers -= (uint32_t)woken;
}

bool lock_try(Lock *lock)
{
    uint64_t self = current_thread->task_id, owner = atomic_load_explicit(&lock->owner, memory_order_relaxed);
    if (owner != self && (owner || !atomic_compare_exchange_strong(&lock->owner, &owner, self)))
        return false;
    lock->depth++;
    return true;
}

static bool is_soon_released(const Lock *lock)
{
    uint32_t activity = thread_set_activity(current_thread, LAPSE_ACTIVITY_SPINNING);
    for (const uint64_t start = clock_nanoseconds(); clock_nanoseconds() - start < BACK_OFF_NS;)
        continue;
    int spins = 0;
    while (spins < SPINS && lock->owner)
        spins++;
    thread_set_activity(current_thread, activity);
    return spins < SPINS;
}

static void wait_for_release(Lock *lock, lapse_state cause)
{
    if (is_soon_released(lock))
        return;
    uint32_t seen = lock->released.wakeups;
    lock->released.sleepers++;
    uint64_t holder = lock->owner;
    if (holder)
        sleep_on(&lock->released, seen, cause, holder);
    else
        lock->released.sleepers--;
}

void lock_acquire(Lock *lock, lapse_state cause)
{
    while (!lock_try(lock)) {
        thread_check_interrupt();
        wait_for_release(lock, cause);
    }
}

void lock_release(Lock *lock)
{
    uint64_t owner = atomic_load_explicit(&lock->owner, memory_order_relaxed);
    if (owner != current_thread->task_id)
        error_raise_message("ErrorException", "%s",
                            owner ? "unlock from wrong thread" : "unlock count must match lock count");
    if (--lock->depth)
        return;
    lock->owner = 0;
    if (lock->released.sleepers) {
        lock->released.wakeups++;
        wake_sleepers(&lock->released, WOKEN_BY_RELEASE);
    }
}

static bool lock_is_held(const Lock *lock)
{
    return lock->owner != 0;
}

/* How long it took for a wake to come, or WATCH_NS if none did. */
static uint64_t watch(const Signal *signal, uint32_t seen)
{
    uint32_t activity = thread_set_activity(current_thread, LAPSE_ACTIVITY_SPINNING);
    uint64_t start = clock_nanoseconds(), waited = 0;
    while (signal->wakeups == seen && waited < WATCH_NS)
        waited = clock_nanoseconds() - start;
    thread_set_activity(current_thread, activity);
    return waited;
}

/* The caller holds the lock again afterwards, even if this raises. */
static void signal_wait(Signal *signal, Lock *lock, lapse_state cause, uint64_t holder)
{
    thread_check_interrupt();
    uint32_t seen = signal->wakeups;
    int64_t depth = lock->depth;
    bool watches = lock->slow_waits < PATIENCE;
    lock->depth = 1;
    lock_release(lock);
    bool was_quick = watches && watch(signal, seen) < QUICK_NS;
    if (signal->wakeups == seen) {
        signal->sleepers++;
        sleep_on(signal, seen, cause, holder);
    }
    while (!lock_try(lock))
        wait_for_release(lock, cause);
    lock->depth = depth;
    lock->slow_waits = was_quick ? 0 : (lock->slow_waits + 1) % (PATIENCE + RESPITE);
}

static void signal_wake(Signal *signal, bool all)
{
    signal->wakeups++;
    if (signal->sleepers)
        wake_sleepers(signal, all ? INT_MAX : 1);
}

typedef struct {
    struct timespec until;
    bool interrupted;
} Nap;

static void take_nap(void *data)
{
    Nap *nap = data;
    nap->interrupted = !os_sleep_until(&nap->until);
}

static void sleep_seconds(double seconds)
{
    const double longest = 1e9;
    Nap nap;
    clock_gettime(CLOCK_MONOTONIC, &nap.until);
    int64_t nanoseconds = nap.until.tv_nsec + (int64_t)((seconds < longest ? seconds : longest) * 1e9);
    nap.until.tv_sec += nanoseconds / 1000000000;
    nap.until.tv_nsec = nanoseconds % 1000000000;
    do {
        thread_check_interrupt();
        thread_wait(LAPSE_STATE_SLEEP, 0, take_nap, &nap);
    } while (nap.interrupted);
}

static uint64_t task_current_id(void)
{
    return current_thread->task_id;
}

const Service lock_services[] = {
    SERVICE(lock_acquire),
    SERVICE(lock_try),
    SERVICE(lock_release),
    SERVICE(lock_is_held),
    SERVICE(signal_wait),
    SERVICE(signal_wake),
    SERVICE(sleep_seconds),
    SERVICE(task_current_id),
    SERVICE(thread_spawn),
    SERVICE(sched_yield),
    {0},
};
