#include "cli/record_signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MS = 50, STATUS_BYTES = 64 };

/* The front asks the listener whether it has received `signal`. If `stopped_program` is set, the listener
 * watches that process until the next question, and continues the front once the process runs again. */
typedef struct {
    int signal;
    pid_t stopped_program;
} Question;

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

/* ---- The listener ---- */

static bool is_stopped(pid_t process)
{
    char text[STATUS_BYTES] = "";
    snprintf(text, sizeof text, "/proc/%d/stat", process);
    int file = open(text, O_RDONLY);
    const char *name_end = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(file);
    return name_end && (name_end[2] == 'T' || name_end[2] == 't');
}

/* A signal that is sent by name, as by `pkill lapse`, must not reach the listener too. */
static void drop_name(char **arguments)
{
    while (arguments[1])
        arguments++;
    memset(program_invocation_name, 0, (size_t)(strchr(*arguments, '\0') - program_invocation_name));
    prctl(PR_SET_NAME, "listener");
}

/* The kernel signals a group's youngest members first, so the listener has the signal before the front
 * asks. */
static _Noreturn void run_group_listener(int channel)
{
    const pid_t front = getppid();
    Question question = {0};
    dup2(channel, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    for (;;) {
        while (question.stopped_program && poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, WATCH_MS) == 0)
            if (!is_stopped(question.stopped_program))
                kill(front, SIGCONT);
        if (read(STDIN_FILENO, &question, sizeof question) != sizeof question)
            _exit(0);
        const sigset_t asked = only(question.signal);
        const bool was_received = sigtimedwait(&asked, NULL, &(struct timespec){0}) > 0;
        send(STDIN_FILENO, &was_received, sizeof was_received, MSG_NOSIGNAL);
    }
}

static bool ask(const SignalForwarder *self, Question question)
{
    bool answer = false;
    return send(self->to_listener, &question, sizeof question, MSG_NOSIGNAL) == sizeof question &&
           read(self->to_listener, &answer, sizeof answer) == sizeof answer && answer;
}

/* ---- The front ---- */

/* A fault of the front's own still ends it, since the kernel unblocks the signal for that. */
bool forwarder_open(SignalForwarder *self, char **arguments)
{
    sigset_t all;
    int ends[2];
    sigfillset(&all);
    self->parent = getppid();
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &self->inherited_on_child);
    sigprocmask(SIG_BLOCK, &all, &self->inherited_mask);
    self->descriptor = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    if (self->descriptor < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    self->to_listener = ends[0];
    self->listener = fork();
    if (self->listener == 0) {
        drop_name(arguments);
        run_group_listener(ends[1]);
    }
    close(ends[1]);
    return self->listener > 0;
}

void forwarder_restore_signals(const SignalForwarder *self)
{
    sigaction(SIGCHLD, &self->inherited_on_child, NULL);
    sigprocmask(SIG_SETMASK, &self->inherited_mask, NULL);
}

/* The front leads its group, and the program has left it for a new one. Without the front the program
 * would have led the first group and stayed in it, so it must still get that group's signals. */
static bool has_missed_group_signal(const SignalForwarder *self)
{
    return getpgrp() == getpid() && getpgid(self->program) != getpid();
}

void forwarder_send(pid_t to, const struct signalfd_siginfo *info)
{
    if (info->ssi_code == SI_QUEUE)
        sigqueue(to, (int)info->ssi_signo, (union sigval){.sival_ptr = (void *)info->ssi_ptr});
    else
        kill(to, (int)info->ssi_signo);
}

int forwarder_forward_pending(const SignalForwarder *self)
{
    struct signalfd_siginfo info;
    while (read(self->descriptor, &info, sizeof info) == sizeof info) {
        const pid_t sender = (pid_t)info.ssi_pid;
        if ((info.ssi_signo == SIGCHLD && info.ssi_code > SI_USER) || sender == getpid() ||
            sender == self->listener)
            continue;
        const bool was_sent_to_group = ask(self, (Question){.signal = (int)info.ssi_signo});
        if (!self->program || (info.ssi_signo == SIGUSR1 && !was_sent_to_group))
            return (int)info.ssi_signo;
        if (!was_sent_to_group)
            forwarder_send(self->program, &info);
        else if (has_missed_group_signal(self))
            kill(-getpgid(self->program), (int)info.ssi_signo);
    }
    return 0;
}

void record_take_default_action(int number)
{
    const sigset_t set = only(number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

void forwarder_stop_with_program(const SignalForwarder *self, int number)
{
    if (!is_stopped(self->program)) /* both were stopped, and have been continued since */
        return;
    ask(self, (Question){.stopped_program = self->program});
    record_take_default_action(number);
    ask(self, (Question){0});
}

void forwarder_close(const SignalForwarder *self)
{
    kill(self->listener, SIGKILL);
    waitpid(self->listener, NULL, 0);
    close(self->to_listener);
    close(self->descriptor);
}
