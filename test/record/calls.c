/* The subject's steps that do little but make system calls which a stop could fail or cut short. Each prints
 * how many went wrong. */
#include "test/record/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 20, PART_BYTES = 300001 };

static int ends[2];
static unsigned char sent[BLOCK_BYTES], received[BLOCK_BYTES];

uint64_t step_end_us(void)
{
    return used_us() + WORK_MS * (getenv("LAPSE_TEST_LONG") ? 50000UL : 1000UL);
}

static void brief_polls(void)
{
    const int poller = epoll_create1(0);
    const struct timespec moment = {.tv_nsec = 1000};
    struct epoll_event event;
    sigset_t none;
    int failed = 0;
    sigemptyset(&none);
    for (const uint64_t end = step_end_us(); used_us() < end;)
        failed += (epoll_pwait2(poller, &event, 1, &moment, NULL) != 0) +
                  (sigtimedwait(&none, NULL, &moment) < 0 && errno != EAGAIN);
    printf("failed %d\n", failed);
}

static void count_nothing(int number)
{
    (void)number;
}

/* A call that was wrongly made again would wait for the next signal, or for ever. */
static void real_interruptions(void)
{
    const int poller = epoll_create1(0);
    struct epoll_event event;
    int missed = 0;
    sigset_t alarm, none;
    sigemptyset(&none);
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarm, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_nothing, .sa_flags = SA_RESTART}, NULL);
    for (const uint64_t end = step_end_us(); used_us() < end;) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 10}, NULL);
        missed += epoll_pwait(poller, &event, 1, 5000, &none) != -1 || errno != EINTR;
    }
    printf("missed %d\n", missed);
}

static void large_reads(void)
{
    const int zeros = open("/dev/zero", O_RDONLY);
    int cut = 0;
    for (const uint64_t end = step_end_us(); used_us() < end;)
        cut += (read(zeros, received, BLOCK_BYTES) != BLOCK_BYTES) +
               (getrandom(received, PART_BYTES, 0) != PART_BYTES);
    printf("cut %d\n", cut);
}

/* ---- Large writes ---- */

static void split(struct iovec parts[3], unsigned char *block)
{
    parts[0] = (struct iovec){block, PART_BYTES};
    parts[1] = (struct iovec){block + PART_BYTES, 0};
    parts[2] = (struct iovec){block + PART_BYTES, BLOCK_BYTES - PART_BYTES};
}

static bool send_block(int way, bool is_socket)
{
    struct iovec parts[3], before[3];
    split(parts, sent);
    split(before, sent);
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = 3};
    const ssize_t size =
        way % 2 ? (is_socket ? sendmsg(ends[1], &message, 0) : writev(ends[1], parts, 3))
                : (is_socket ? send(ends[1], sent, BLOCK_BYTES, 0) : write(ends[1], sent, BLOCK_BYTES));
    return size == BLOCK_BYTES && memcmp(parts, before, sizeof parts) == 0 && message.msg_iov == parts &&
           message.msg_iovlen == 3;
}

static ssize_t receive_block(int way, bool is_socket)
{
    struct iovec parts[3];
    ssize_t size = 0;
    split(parts, received);
    if (is_socket)
        return way % 2 ? recvmsg(ends[0], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, MSG_WAITALL)
                       : recv(ends[0], received, BLOCK_BYTES, MSG_WAITALL);
    for (ssize_t part;
         size < BLOCK_BYTES && (part = read(ends[0], received + size, BLOCK_BYTES - (size_t)size)) > 0;)
        size += part;
    return size;
}

/* The reader also sends a signal that the writer ignores, which only a traced thread could notice. */
static _Noreturn void check_blocks(bool is_socket)
{
    int wrong = 0;
    close(ends[1]);
    for (ssize_t way = 0, size; (size = receive_block((int)way, is_socket)) > 0; way++) {
        wrong += size != BLOCK_BYTES || memcmp(received, sent, BLOCK_BYTES) != 0;
        kill(getppid(), SIGURG);
    }
    _exit(wrong != 0);
}

static void send_blocks(bool is_socket)
{
    int cut = 0, status = 0;
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        sent[i] = (unsigned char)(i % 251);
    if ((is_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) != 0)
        abort();
    if (fork() == 0)
        check_blocks(is_socket);
    close(ends[0]);
    int way = 0;
    for (const uint64_t end = step_end_us(); used_us() < end;)
        cut += !send_block(way++, is_socket);
    close(ends[1]);
    wait(&status);
    printf("cut %d, reader %d\n", cut, status);
}

static void pipe_writes(void)
{
    send_blocks(false);
}

static void socket_writes(void)
{
    send_blocks(true);
}

/* ---- Execs ---- */

static void *spin_for_ever(void *unused)
{
    for (;;)
        spin_us(1000);
    return unused;
}

static void *exec_soon(void *unused)
{
    spin_us(3000);
    execl("/bin/true", "true", (char *)NULL);
    return unused;
}

/* An exec ends the process's other threads, which may be traced just then, and takes the id of the first. */
static void execs_among_threads(void)
{
    int failed = 0;
    for (int i = 0, status = 0; i < 60; i++) {
        if (fork() == 0) {
            pthread_t thread;
            for (int j = 0; j < 4; j++)
                pthread_create(&thread, NULL, j == 2 ? exec_soon : spin_for_ever, NULL);
            spin_for_ever(NULL);
        }
        failed += wait(&status) < 0 || status;
    }
    printf("failed %d\n", failed);
}

/* ---- Privileges ---- */

static void has_other_user(void)
{
    _exit(geteuid() == getuid());
}

/* The environment is large, so that the kernel is long in copying it, before it decides on privileges. */
static void setuid_children(void)
{
    enum { CHILDREN = 300, VARIABLES = 8 };
    static char variable[100000];
    char *environment[VARIABLES + 1] = {0}, *program = getenv("SETUID_SUBJECT");
    int unprivileged = 0;
    memset(variable, '=', sizeof variable - 1);
    for (int i = 0; i < VARIABLES; i++)
        environment[i] = variable;
    for (int i = 0, status = 0; program && i < CHILDREN; i++) {
        if (fork() == 0)
            _exit(execve(program, (char *[]){program, "has_other_user", NULL}, environment));
        unprivileged += wait(&status) < 0 || status;
    }
    printf("unprivileged %d\n", unprivileged);
}

const step call_steps[] = {STEP(brief_polls),     STEP(real_interruptions),  STEP(large_reads),
                           STEP(pipe_writes),     STEP(socket_writes),       STEP(has_other_user),
                           STEP(setuid_children), STEP(execs_among_threads), {0}};
