/* A program for `lapse record`, which does what each of its arguments names. Work is measured on the CPU
 * clock. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline)) static

enum { WORK_MS = 200, DEPTH = 3000, WAITS = 1000, LAST_DESCRIPTOR = 64 };

static char *program;

static uint64_t used_us(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000 + (uint64_t)used.tv_nsec / 1000;
}

OWN_FRAME void spin_us(uint64_t microseconds)
{
    for (uint64_t end = used_us() + microseconds; used_us() < end;)
        for (volatile int i = 0; i < 50000; i++)
            continue;
}

OWN_FRAME void light(void)
{
    spin_us(WORK_MS * 1000UL);
}

OWN_FRAME void heavy(void)
{
    spin_us(WORK_MS * 3000UL);
}

OWN_FRAME void in_kernel(void)
{
    static char zeros[1 << 20];
    int file = open("/dev/zero", O_RDONLY);
    for (uint64_t end = used_us() + WORK_MS * 1000UL; used_us() < end;)
        if (read(file, zeros, sizeof zeros) != sizeof zeros)
            abort();
    close(file);
}

OWN_FRAME void nap(void)
{
    if (usleep(WORK_MS * 1000) != 0)
        abort();
}

OWN_FRAME void descend(int depth)
{
    depth ? descend(depth - 1) : light();
}

static void deep(void)
{
    descend(DEPTH);
}

static void coroutine(void)
{
    static char stack[1 << 18];
    static ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, light, 0);
    swapcontext(&caller, &callee);
}

/* ---- Threads ---- */

static void block_all(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
}

OWN_FRAME void *posix_worker(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    block_all();
    light();
    return unused;
}

OWN_FRAME int c11_worker(void *unused)
{
    light();
    return unused != NULL;
}

static void threads(void)
{
    pthread_t posix;
    thrd_t c11;
    if (pthread_create(&posix, NULL, posix_worker, NULL) != 0 ||
        thrd_create(&c11, c11_worker, NULL) != thrd_success)
        abort();
    pthread_exit(NULL);
}

/* ---- What the program can notice ---- */

static volatile sig_atomic_t urgent_signals;

static void count_urgent(int number)
{
    urgent_signals += number == SIGURG;
}

static void own_signal(void)
{
    sigset_t mask;
    printf("default %d\n", signal(SIGURG, count_urgent) == SIG_DFL);
    light();
    printf("unasked %d\n", urgent_signals);
    /* Signals of one number merge, so one that meets a sample's is sent again. */
    while (!urgent_signals)
        raise(SIGURG);
    printf("raised %d\n", urgent_signals);
    block_all();
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("blocked %d\n", sigismember(&mask, SIGURG));
}

static void waits(void)
{
    const struct timespec moment = {.tv_nsec = 20000};
    sigset_t none;
    int interrupted = 0;
    sigemptyset(&none);
    for (int i = 0; i < WAITS; i++) {
        if (i == WAITS / 2)
            block_all();
        spin_us(200);
        interrupted += (i % 2 ? nanosleep(&moment, NULL) : ppoll(NULL, 0, &moment, &none)) != 0;
    }
    printf("interrupted %d\n", interrupted);
}

static void descriptors(void)
{
    for (int file = 0; file < LAST_DESCRIPTOR; file++)
        if (fcntl(file, F_GETFD) >= 0)
            printf("open %d\n", file);
    closefrom(STDERR_FILENO + 1);
}

/* ---- Children and ends ---- */

OWN_FRAME void forked(void)
{
    if (fork() == 0) {
        light();
        _exit(0);
    }
    wait(NULL);
}

static void execute(void)
{
    execle(program, program, "in_kernel", (char *)NULL, environ);
}

static void quit(void)
{
    _exit(7);
}

static void crash(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    raise(SIGSEGV);
}

static void await_signal(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
    pause();
}

int main(int argc, char **argv)
{
#define STEP(name)                                                                                           \
    {                                                                                                        \
#name, name                                                                                          \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } steps[] = {STEP(light),     STEP(heavy),   STEP(in_kernel),  STEP(nap),   STEP(deep),
                 STEP(coroutine), STEP(threads), STEP(own_signal), STEP(waits), STEP(descriptors),
                 STEP(forked),    STEP(execute), STEP(quit),       STEP(crash), STEP(await_signal)};
    program = argv[0];
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < sizeof steps / sizeof *steps; j++)
            if (strcmp(argv[i], steps[j].name) == 0)
                steps[j].run();
    return 0;
}
