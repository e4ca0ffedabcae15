#include "cli/record_session.h"

#include "cli/paths.h"
#include "cli/record_program.h"
#include "cli/record_signals.h"
#include "integrations/preload/channel.h"
#include "runtime/api/lapse_recorder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000, NS_PER_MICROSECOND = 1000 };

static void require(bool succeeded, const char *what)
{
    if (!succeeded)
        record_give_up(EXIT_CANNOT_RECORD, "%s: %s", what, strerror(errno));
}

static char *find_preload(void)
{
    char *command = realpath("/proc/self/exe", NULL);
    require(command, "/proc/self/exe");
    char *beside = paths_join(dirname(command), "../lib/" LAPSE_PRELOAD_NAME), *path = realpath(beside, NULL);
    require(path, beside);
    free(command);
    free(beside);
    if (!strpbrk(path, " :"))
        return path;
    /* LD_PRELOAD cannot quote its separators. */
    int file = open(path, O_RDONLY | O_CLOEXEC);
    require(file >= 0, path);
    free(path);
    require(asprintf(&path, "/proc/%d/fd/%d", getpid(), file) >= 0, "asprintf");
    return path;
}

static void set_environment(const char *address)
{
    const char *others = getenv("LD_PRELOAD");
    char *preload = find_preload(), *preloads = NULL;
    require(asprintf(&preloads, "%s%s%s", others ? others : "", others ? ":" : "", preload) >= 0 &&
                setenv("LD_PRELOAD", preloads, true) == 0 && setenv(CHANNEL_VARIABLE, address, true) == 0,
            "the environment");
    free(preload);
    free(preloads);
}

/* SIGKILL is the one signal that the recorder cannot pass on by itself. */
static _Noreturn void become_program(const char *path, char **arguments, const SignalForwarder *signals)
{
    forwarder_restore_signals(signals);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(path, arguments);
    record_give_up(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s: %s", path, strerror(errno));
}

/* The other end of a pipe must see it close when the program closes it. The recorder's own descriptors are
 * those that close on exec, and it takes more for each recorded file and thread. */
static void step_aside(void)
{
    DIR *list = opendir("/proc/self/fd");
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor != STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0)
            close(descriptor);
    }
    if (list)
        closedir(list);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * NS_PER_MICROSECOND;
}

/* Returns the CPU time that the program used, with the children that it waited for. */
static uint64_t await_end(lapse_recorder *recorder, SignalForwarder *signals, int *status)
{
    struct rusage used = {0};
    for (;;) {
        const uint64_t rest_ns = lapse_recorder_collect(recorder);
        const struct timespec rest = {(time_t)(rest_ns / NS_PER_SECOND), (long)(rest_ns % NS_PER_SECOND)};
        if (ppoll(&(struct pollfd){signals->descriptor, POLLIN, 0}, 1, &rest, NULL) <= 0)
            continue;
        forwarder_forward_pending(signals);
        if (wait4(signals->program, status, WNOHANG | WUNTRACED, &used) == 0)
            continue;
        if (!WIFSTOPPED(*status))
            return nanoseconds_of(used.ru_utime) + nanoseconds_of(used.ru_stime);
        forwarder_stop_with_program(signals, WSTOPSIG(*status));
    }
}

RecordedRun record_session(const char *path, char **arguments, lapse_mode mode)
{
    SignalForwarder signals;
    lapse_recorder *recorder = NULL;
    int status = 0;
    require(lapse_recorder_open(mode, &recorder) == LAPSE_OK, "shared memory for the samples");
    set_environment(lapse_recorder_address(recorder));
    require(forwarder_open(&signals, arguments), "catching signals");
    signals.program = fork();
    require(signals.program >= 0, "fork");
    if (signals.program == 0)
        become_program(path, arguments, &signals);
    step_aside();
    const uint64_t cpu_ns = await_end(recorder, &signals, &status);
    forwarder_close(&signals);
    const bool was_reached = lapse_recorder_close(recorder, cpu_ns) == LAPSE_OK;
    if (!was_reached && !(WIFEXITED(status) && WEXITSTATUS(status) >= EXIT_CANNOT_RUN))
        fprintf(stderr, "lapse record: the profiler did not start inside %s, so there is no profile.\n",
                path);
    return (RecordedRun){status, was_reached};
}
