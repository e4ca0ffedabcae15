/* Starts the recording with each program, and tells the recorder what becomes of the process. */
#include "integrations/preload/actions.h"
#include "integrations/preload/channel.h"
#include "integrations/preload/original.h"
#include "integrations/preload/threads.h"
#include "runtime/api/lapse_recorder.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

static bool has_started;

/* A library that needs no other may start before the C library has set `environ`. */
__attribute__((constructor)) static void start_recording(void)
{
    if (has_started || !environ)
        return;
    int saved_errno = errno;
    has_started = true;
    original();
    const char *address = getenv(CHANNEL_VARIABLE);
    if (address && *address) {
        actions_catch_overflow();
        if (lapse_recorded_join(address) == LAPSE_OK)
            threads_follow();
    }
    errno = saved_errno;
}

/* AddressSanitizer would refuse to run behind another library. */
EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* ---- Libraries ---- */

/* Each library calls this for gprof, before its constructors, which are thus sampled too. Replacing dlopen
 * would change where that searches, which depends on its caller. */
EXPORT void __gmon_start__(void);
void __gmon_start__(void)
{
    start_recording();
    lapse_recorded_note(LAPSE_RECORDED_LOADED);
}

static int replace_dlclose(void *library)
{
    lapse_recorded_note(LAPSE_RECORDED_UNLOADING);
    int result = original()->dlclose(library);
    lapse_recorded_note(LAPSE_RECORDED_UNLOADED);
    return result;
}
REPLACE(dlclose);

/* ---- Ends ---- */

__attribute__((destructor)) static void finish_recording(void)
{
    lapse_recorded_note(LAPSE_RECORDED_EXITING);
}

static _Noreturn void replace__exit(int status)
{
    finish_recording();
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

static int go_on(int result)
{
    lapse_recorded_note(LAPSE_RECORDED_NOT_EXECUTED);
    return result;
}

static int replace_execve(const char *path, char *const arguments[], char *const environment[])
{
    lapse_recorded_note(LAPSE_RECORDED_EXECUTING);
    return go_on(original()->execve(path, arguments, environment));
}
REPLACE(execve);

static int replace_execvpe(const char *file, char *const arguments[], char *const environment[])
{
    lapse_recorded_note(LAPSE_RECORDED_EXECUTING);
    return go_on(original()->execvpe(file, arguments, environment));
}
REPLACE(execvpe);

static int replace_fexecve(int file, char *const arguments[], char *const environment[])
{
    lapse_recorded_note(LAPSE_RECORDED_EXECUTING);
    return go_on(original()->fexecve(file, arguments, environment));
}
REPLACE(fexecve);

static int replace_execveat(int directory, const char *path, char *const arguments[],
                            char *const environment[], int flags)
{
    lapse_recorded_note(LAPSE_RECORDED_EXECUTING);
    return go_on(original()->execveat(directory, path, arguments, environment, flags));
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
