#include "cli/progress.h"

#include "stdlib-profile/module/standby.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 5 };

static Standby ticker;

/* `lock` guards the rest. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char doing[60];
static int shown_length;
static bool started;

static void tick(void)
{
    for (unsigned ticks = 1;; ticks++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TICKS_A_SECOND}, NULL);
        pthread_mutex_lock(&lock);
        if (*doing && ticks >= TICKS_A_SECOND)
            shown_length = fprintf(stderr, "\r%-*s %u s", (int)sizeof doing, doing, ticks / TICKS_A_SECOND);
        pthread_mutex_unlock(&lock);
    }
}

void progress_say(const char *format, ...)
{
    pthread_mutex_lock(&lock);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(doing, sizeof doing, format, arguments);
    va_end(arguments);
    if (!started && isatty(STDERR_FILENO) && standby_start(&ticker, tick))
        standby_request(&ticker);
    started = true;
    pthread_mutex_unlock(&lock);
}

void progress_end(void)
{
    pthread_mutex_lock(&lock);
    if (shown_length > 0)
        fprintf(stderr, "\r%*s\r", shown_length, "");
    shown_length = 0;
    *doing = 0;
    pthread_mutex_unlock(&lock);
}
