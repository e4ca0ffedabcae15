#include "stdlib-profile/module/standby.h"

#include "runtime/vm/os/os.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void *serve(void *data)
{
    Standby *standby = data;
    os_name_own_thread("lapse standby");
    while (sem_wait(&standby->requests) == 0) {
        standby->work();
        sem_post(&standby->answers);
    }
    return NULL;
}

bool standby_start(Standby *standby, void (*work)(void))
{
    standby->work = work;
    sem_init(&standby->requests, 0, 0);
    sem_init(&standby->answers, 0, 0);
    /* The thread blocks every signal, so that it takes none that is meant for the program. */
    sigset_t all, previous;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool started = pthread_create(&thread, NULL, serve, standby) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    standby->process = started ? getpid() : 0;
    return started;
}

bool standby_request(Standby *standby)
{
    int saved = errno;
    bool posted = getpid() == standby->process && sem_post(&standby->requests) == 0;
    errno = saved;
    return posted;
}

void standby_await(Standby *standby)
{
    int saved = errno;
    while (sem_wait(&standby->answers) != 0 && errno == EINTR)
        ;
    errno = saved;
}
