#include "cli/record_session.h"

#include "cli/paths.h"
#include "cli/record_inbox.h"
#include "cli/record_program.h"
#include "integrations/preload/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the recorder changes for itself, and the program must have as it was. */
typedef struct {
    sigset_t mask;
    struct sigaction on_child;
} Inheritance;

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

static void set_environment(const char *channel_name, lapse_mode mode, uint64_t interval_ns)
{
    const char *others = getenv("LD_PRELOAD");
    char *preload = find_preload(), *preloads = NULL, *channel = NULL;
    require(asprintf(&preloads, "%s%s%s", others ? others : "", others ? ":" : "", preload) >= 0 &&
                asprintf(&channel, "%d:%" PRIu64 ":%s", mode, interval_ns, channel_name) >= 0 &&
                setenv("LD_PRELOAD", preloads, true) == 0 && setenv(CHANNEL_VARIABLE, channel, true) == 0,
            "the environment");
    free(preload);
    free(preloads);
    free(channel);
}

/* The signals of job control are left to stop and continue the recorder with the program. */
static int catch_signals(Inheritance *inheritance)
{
    static const int left_alone[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t caught;
    sigfillset(&caught);
    for (size_t i = 0; i < sizeof left_alone / sizeof *left_alone; i++)
        sigdelset(&caught, left_alone[i]);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inheritance->on_child);
    sigprocmask(SIG_BLOCK, &caught, &inheritance->mask);
    int signals = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
    require(signals >= 0, "signalfd");
    return signals;
}

static _Noreturn void become_program(const char *path, char **arguments, const Inheritance *inheritance)
{
    sigaction(SIGCHLD, &inheritance->on_child, NULL);
    sigprocmask(SIG_SETMASK, &inheritance->mask, NULL);
    execvp(path, arguments);
    record_give_up(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s: %s", path, strerror(errno));
}

/* The other end of a pipe must see it close when the program closes it. Each recorded process takes one
 * descriptor. */
static void step_aside(void)
{
    for (int stream = STDIN_FILENO; stream <= STDOUT_FILENO; stream++)
        if (fcntl(stream, F_GETFD) == 0) /* not one of the recorder's own, in place of a closed stream */
            close(stream);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* The terminal's signals reach the program by themselves, and so do those that it sends to its own group. */
static void forward_signals(int signals, pid_t program)
{
    struct signalfd_siginfo info;
    while (read(signals, &info, sizeof info) == sizeof info)
        if (info.ssi_code <= SI_USER && info.ssi_pid != (uint32_t)program &&
            info.ssi_pid != (uint32_t)getpid())
            kill(program, (int)info.ssi_signo);
}

RecordedRun record_session(const char *path, char **arguments, lapse_mode mode, uint64_t interval_ns)
{
    Inheritance inheritance;
    Inbox inbox;
    int signals = catch_signals(&inheritance), status = 0;
    require(inbox_open(&inbox, signals), "a socket for the samples");
    set_environment(inbox.name, mode, interval_ns);
    pid_t program = fork();
    require(program >= 0, "fork");
    if (program == 0)
        become_program(path, arguments, &inheritance);
    step_aside();
    while (waitpid(program, &status, WNOHANG) == 0) {
        inbox_receive(&inbox);
        forward_signals(signals, program);
    }
    inbox_close(&inbox);
    if (inbox.problem != LAPSE_OK)
        fprintf(stderr, "lapse record: some samples could not be read: %s\n",
                lapse_status_text(inbox.problem));
    if (!inbox.senders && !(WIFEXITED(status) && WEXITSTATUS(status) >= EXIT_CANNOT_RUN))
        fprintf(stderr, "lapse record: the profiler did not start inside %s, so there is no profile.\n",
                path);
    return (RecordedRun){status, inbox.senders > 0};
}
