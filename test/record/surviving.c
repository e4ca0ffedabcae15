/* The subject's steps that a careless sampler would not let it survive. */
#include "test/record/subject.h"

#include <alloca.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum { CARVED_STACK = 256 << 10, BRIEF_US = 30000, SLACK_BYTES = 1536 };

/* ---- Stacks ---- */

static void spin_briefly(void)
{
    spin_us(BRIEF_US);
}

/* A coroutine's stack is cut from the thread's own, with a guard page between the two. */
static void guarded_stack(void)
{
    static ucontext_t caller, callee;
    const size_t page = (size_t)getpagesize();
    char *stack = alloca(CARVED_STACK + 2 * page),
         *guard = (char *)((uintptr_t)(stack + CARVED_STACK + page) & -page);
    mprotect(guard, page, PROT_NONE);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = CARVED_STACK};
    callee.uc_link = &caller;
    makecontext(&callee, spin_briefly, 0);
    swapcontext(&caller, &callee);
    printf("unguarded %d\n", mprotect(guard, page, PROT_READ | PROT_WRITE));
}

static stack_t alternate;
static jmp_buf way_out;

static void fill_alternate_stack(int number)
{
    char *frame = __builtin_frame_address(0);
    volatile char *room = alloca((size_t)(frame - (char *)alternate.ss_sp) - SLACK_BYTES);
    room[0] = 0;
    spin_briefly();
    if (number == SIGUSR2)
        longjmp(way_out, 1);
}

/* One handler is set before the stack and one after, and the second is left without restoring the mask. */
static void full_alternate_stack(void)
{
    const struct sigaction action = {.sa_handler = fill_alternate_stack, .sa_flags = SA_ONSTACK};
    const size_t page = (size_t)getpagesize(), size = (size_t)sysconf(_SC_SIGSTKSZ);
    char *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction seen;
    mprotect(memory, page, PROT_NONE);
    alternate = (stack_t){.ss_sp = memory + page, .ss_size = size};
    spin_us(1); /* binding a call takes more stack than the handler leaves */
    if (!setjmp(way_out))
        longjmp(way_out, 1);
    sigaction(SIGUSR1, &action, NULL);
    sigaltstack(&alternate, NULL);
    sigaction(SIGUSR2, &action, NULL);
    raise(SIGUSR1);
    if (!setjmp(way_out))
        raise(SIGUSR2);
    sigaction(SIGUSR2, NULL, &seen);
    printf("mask %lx\n", seen.sa_mask.__val[0]);
}

OWN_FRAME void light_handler(int number)
{
    (void)number;
    light();
}

static void handle_elsewhere(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = light_handler, .sa_flags = SA_ONSTACK}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
    spin_briefly();
}

/* ---- Signals ---- */

static void close_signal_queue(void)
{
    struct sigaction seen;
    sigaction(SIGIO, NULL, &seen);
    printf("default %d %d\n", seen.sa_handler == SIG_DFL, signal(SIGIO, SIG_DFL) == SIG_DFL);
    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0});
}

static void raise_io(void)
{
    raise(SIGIO);
}

static void *cancel_self(void *unused)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    pthread_cancel(pthread_self());
    return unused;
}

static void cancel_own_thread(void)
{
    pthread_t thread;
    void *result = NULL;
    pthread_create(&thread, NULL, cancel_self, NULL);
    pthread_join(thread, &result);
    printf("cancelled %d\n", result == PTHREAD_CANCELED);
}

/* The C library passes this mask on as it is. */
static void block_unnoticed(void)
{
    static ucontext_t here;
    getcontext(&here);
    if (here.uc_sigmask.__val[0] == ~0UL)
        return;
    here.uc_sigmask.__val[0] = ~0UL;
    setcontext(&here);
}

/* ---- Sandboxes ---- */

#define FORBID(name)                                                                                         \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)

static void *spin_in_thread(void *unused)
{
    spin_briefly();
    return unused;
}

/* One thread runs while the filter is set, and another starts under it. */
static void sandbox(void)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  FORBID(prctl),
                                  FORBID(gettid),
                                  FORBID(shmat),
                                  FORBID(shmctl),
                                  FORBID(sigaltstack),
                                  FORBID(timer_create),
                                  FORBID(timer_delete),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    pthread_t before, after;
    prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    pthread_create(&before, NULL, spin_in_thread, NULL);
    spin_us(BRIEF_US / 10);
    printf("filtered %ld\n",
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter));
    fflush(stdout);
    pthread_create(&after, NULL, spin_in_thread, NULL);
    pthread_join(before, NULL);
    pthread_join(after, NULL);
}

const step surviving_steps[] = {STEP(guarded_stack),
                                STEP(full_alternate_stack),
                                STEP(close_signal_queue),
                                STEP(raise_io),
                                STEP(handle_elsewhere),
                                STEP(cancel_own_thread),
                                STEP(block_unnoticed),
                                STEP(sandbox),
                                {0}};
