#include "integrations/preload/threads.h"
#include "integrations/preload/channel.h"
#include "integrations/preload/courier.h"
#include "integrations/preload/original.h"
#include "integrations/preload/signals.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    void *(*posix_routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
    bool seems_blocked;
} thread_start;

static atomic_uint living = 1;
static pthread_key_t end_key;

/* A process ends with its last thread, and the profiler's own must not keep it alive. The key is set again
 * for as long as it may be, so that the program's own destructors come first. */
static void count_end(void *rounds)
{
    if ((uintptr_t)rounds < TSS_DTOR_ITERATIONS)
        pthread_setspecific(end_key, (void *)((uintptr_t)rounds + 1));
    else if (--living == 0)
        exit(EXIT_SUCCESS);
}

static bool is_wanted;

static void prepare(void)
{
    is_wanted = getenv(CHANNEL_VARIABLE) && pthread_key_create(&end_key, count_end) == 0;
}

/* Other libraries' constructors may start threads before the recording starts. */
static bool adopts_threads(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    return is_wanted && !courier_is_calling();
}

static void adopt(bool seems_blocked)
{
    int saved_errno = errno;
    pthread_setspecific(end_key, (void *)1);
    signals_adopt_thread(seems_blocked);
    errno = saved_errno;
}

void threads_adopt_first(void)
{
    if (adopts_threads())
        adopt(signals_seem_blocked());
}

void threads_forget_others(void)
{
    living = 1;
}

/* Null leaves the thread to be started as it was asked for. */
static thread_start *announce(thread_start start)
{
    thread_start *copy = adopts_threads() ? malloc(sizeof *copy) : NULL;
    if (copy) {
        *copy = start;
        copy->seems_blocked = signals_seem_blocked();
        living++;
    }
    return copy;
}

static int withdraw_if_failed(thread_start *start, int error)
{
    if (error) {
        living--;
        free(start);
    }
    return error;
}

/* Not inlined, so that its callers end in a jump and are not part of every stack. */
__attribute__((noinline)) static void *arrive(thread_start *start)
{
    void *argument = start->argument;
    bool seems_blocked = start->seems_blocked;
    free(start);
    adopt(seems_blocked);
    return argument;
}

static void *run_posix_thread(void *start)
{
    void *(*routine)(void *) = ((thread_start *)start)->posix_routine;
    return routine(arrive(start));
}

static int run_c11_thread(void *start)
{
    thrd_start_t routine = ((thread_start *)start)->c11_routine;
    return routine(arrive(start));
}

static int replace_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                  void *(*routine)(void *), void *argument)
{
    thread_start *start = announce((thread_start){.posix_routine = routine, .argument = argument});
    return start ? withdraw_if_failed(start,
                                      original()->pthread_create(thread, attributes, run_posix_thread, start))
                 : original()->pthread_create(thread, attributes, routine, argument);
}
REPLACE(pthread_create);

static int replace_thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    thread_start *start = announce((thread_start){.c11_routine = routine, .argument = argument});
    return start ? withdraw_if_failed(start, original()->thrd_create(thread, run_c11_thread, start))
                 : original()->thrd_create(thread, routine, argument);
}
REPLACE(thrd_create);
