#include "integrations/preload/threads.h"
#include "integrations/preload/original.h"
#include "integrations/preload/sandbox.h"
#include "integrations/preload/signal_stack.h"
#include "runtime/api/lapse_recorder.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    void *(*posix_routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
} thread_start;

static pthread_key_t end_key;
static bool is_following;

/* The key is set again for as long as it may be, so that the program's own destructors come first. */
static void end_thread(void *rounds)
{
    if ((uintptr_t)rounds < TSS_DTOR_ITERATIONS - 1) {
        pthread_setspecific(end_key, (void *)((uintptr_t)rounds + 1));
    } else if (!sandbox_is_closed()) {
        lapse_recorded_note(LAPSE_RECORDED_THREAD_ENDING);
        signal_stack_close();
    }
}

static void prepare_thread(void)
{
    pthread_setspecific(end_key, (void *)1);
    signal_stack_open();
}

void threads_follow(void)
{
    is_following = pthread_key_create(&end_key, end_thread) == 0;
    if (is_following)
        prepare_thread();
}

/* Null leaves the thread to be started as it was asked for. */
static thread_start *announce(thread_start start)
{
    thread_start *copy = is_following && !sandbox_is_closed() ? malloc(sizeof *copy) : NULL;
    if (copy)
        *copy = start;
    return copy;
}

static int withdraw_if_failed(thread_start *start, int error)
{
    if (error)
        free(start);
    return error;
}

/* Not inlined, so that its callers end in a jump and are not part of every stack. */
__attribute__((noinline)) static void *arrive(thread_start *start)
{
    int saved_errno = errno;
    void *argument = start->argument;
    free(start);
    prepare_thread();
    lapse_recorded_add_thread(__builtin_frame_address(0));
    errno = saved_errno;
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

/* The first call gives the signal to the C library's handler. */
static int replace_pthread_cancel(pthread_t thread)
{
    int error = original()->pthread_cancel(thread);
    lapse_recorded_note(LAPSE_RECORDED_CANCELLED);
    return error;
}
REPLACE(pthread_cancel);
