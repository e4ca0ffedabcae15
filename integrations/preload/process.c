/* Starts the recording with each process, and sends the last samples before the process or its image goes. */
#include "integrations/preload/channel.h"
#include "integrations/preload/courier.h"
#include "integrations/preload/original.h"
#include "integrations/preload/signals.h"
#include "integrations/preload/threads.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

__attribute__((constructor)) static void start_recording(void)
{
    int saved_errno = errno;
    original();
    if (getenv(CHANNEL_VARIABLE)) {
        signals_take_over();
        courier_start();
        threads_adopt_first();
    }
    errno = saved_errno;
}

/* ---- Forks. A handler for pthread_atfork could come before the one that mends the program's malloc. ---- */

static int restart_if_child(int result)
{
    int saved_errno = errno;
    if (result == 0) {
        threads_forget_others();
        if (courier_start())
            threads_adopt_first();
    }
    errno = saved_errno;
    return result;
}

static pid_t replace_fork(void)
{
    return restart_if_child(original()->fork());
}
REPLACE(fork);

static int replace_forkpty(int *terminal, char *name, const struct termios *modes, const struct winsize *size)
{
    return restart_if_child(original()->forkpty(terminal, name, modes, size));
}
REPLACE(forkpty);

static int replace_daemon(int keeps_directory, int keeps_streams)
{
    courier_flush();
    return restart_if_child(original()->daemon(keeps_directory, keeps_streams));
}
REPLACE(daemon);

/* ---- Ends ---- */

__attribute__((destructor)) static void finish_recording(void)
{
    courier_finish();
}

static _Noreturn void replace__exit(int status)
{
    courier_finish();
    original()->_exit(status);
    __builtin_unreachable();
}
REPLACE(_exit);

static _Noreturn void replace__Exit(int status)
{
    replace__exit(status);
}
REPLACE(_Exit);

/* ---- New images. Inside the C library these call one another directly, so each is replaced. ---- */

static int replace_execve(const char *path, char *const arguments[], char *const environment[])
{
    courier_flush();
    return original()->execve(path, arguments, environment);
}
REPLACE(execve);

static int replace_execvpe(const char *file, char *const arguments[], char *const environment[])
{
    courier_flush();
    return original()->execvpe(file, arguments, environment);
}
REPLACE(execvpe);

static int replace_fexecve(int file, char *const arguments[], char *const environment[])
{
    courier_flush();
    return original()->fexecve(file, arguments, environment);
}
REPLACE(fexecve);

static int replace_execveat(int directory, const char *path, char *const arguments[],
                            char *const environment[], int flags)
{
    courier_flush();
    return original()->execveat(directory, path, arguments, environment, flags);
}
REPLACE(execveat);

static int replace_execv(const char *path, char *const arguments[])
{
    return replace_execve(path, arguments, environ);
}
REPLACE(execv);

static int replace_execvp(const char *file, char *const arguments[])
{
    return replace_execvpe(file, arguments, environ);
}
REPLACE(execvp);

static int execute_list(__typeof__(execve) *execute, const char *path, const char *first, va_list rest,
                        bool has_environment)
{
    size_t count = 0;
    va_list counted;
    va_copy(counted, rest);
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return execute(path, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define REPLACE_WITH_LIST(name, execute, has_environment)                                                    \
    static int replace_##name(const char *path, const char *first, ...)                                      \
    {                                                                                                        \
        va_list rest;                                                                                        \
        va_start(rest, first);                                                                               \
        int result = execute_list(execute, path, first, rest, has_environment);                              \
        va_end(rest);                                                                                        \
        return result;                                                                                       \
    }                                                                                                        \
    REPLACE(name)

REPLACE_WITH_LIST(execl, replace_execve, false);
REPLACE_WITH_LIST(execle, replace_execve, true);
REPLACE_WITH_LIST(execlp, replace_execvpe, false);
