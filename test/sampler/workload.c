#include "test/sampler/workload.h"
#include "runtime/support/clock.h"
#include "runtime/support/system.h"
#include "test/support/check-main.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SMALL_STACK_BYTES = 1 << 20 };

_Thread_local lapse_thread *self;

void attach(const char *name)
{
    require(lapse_thread_attach(name, &self) == LAPSE_OK);
}

void attach_main(void)
{
    attach("main");
}

void keep_to_one_cpu(void)
{
    cpu_set_t one_cpu;
    CPU_ZERO(&one_cpu);
    CPU_SET(sched_getcpu(), &one_cpu);
    require(sched_setaffinity(0, sizeof one_cpu, &one_cpu) == 0);
}

void refuse(unsigned call)
{
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

void set_interval(uint64_t interval_ns)
{
    lapse_settings settings;
    lapse_settings_get(&settings);
    settings.interval_ns = interval_ns;
    require(lapse_settings_set(&settings) == LAPSE_OK);
}

void set_budget(size_t words)
{
    lapse_settings settings;
    lapse_settings_get(&settings);
    settings.budget_words = words;
    require(lapse_settings_set(&settings) == LAPSE_OK);
}

void start(lapse_mode mode)
{
    require(lapse_start(mode) == LAPSE_OK);
}

void stop(void)
{
    require(lapse_stop() == LAPSE_OK);
}

void enter(lapse_frame *frame, uint32_t line)
{
    lapse_function function;
    require(lapse_function_register("work", "work.jl", false, &function) == LAPSE_OK);
    lapse_frame_push(self, frame, function, line);
}

uint64_t wall_ns(void)
{
    return system_now_ns();
}

uint64_t cpu_ns(void)
{
    return system_own_cpu_ns();
}

FRAME void spin(uint64_t nanoseconds)
{
    for (uint64_t end = cpu_ns() + nanoseconds; cpu_ns() < end;)
        for (volatile int i = 0; i < 2000; i++)
            continue;
}

/* A sanitizer's `read` would spend much of the time in user code, checking the buffer. */
FRAME void use_kernel(uint64_t nanoseconds)
{
    static char buffer[1 << 18];
    const int zeros = open("/dev/zero", O_RDONLY);
    for (uint64_t end = cpu_ns() + nanoseconds; cpu_ns() < end;)
        require(syscall(SYS_read, zeros, buffer, sizeof buffer) > 0);
    close(zeros);
}

void doze(uint64_t nanoseconds)
{
    uint64_t end = wall_ns() + nanoseconds;
    const struct timespec deadline = {(time_t)(end / SECOND), (long)(end % SECOND)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) != 0)
        continue;
}

FRAME void wait_for(uint64_t nanoseconds, lapse_state cause)
{
    lapse_wait_begin(self, cause, 0);
    doze(nanoseconds);
    lapse_wait_end(self);
}

FRAME void descend(uint64_t depth, action *innermost)
{
    if (depth > 1)
        descend(depth - 1, innermost);
    else
        innermost();
}

static void *run_worker(void *argument)
{
    worker *one = argument;
    uint64_t started = wall_ns(), cpu_at_start = cpu_ns();
    attach(one->name);
    uint64_t born = wall_ns(), cpu_before = cpu_ns();
    one->id = lapse_thread_id(self);
    one->routine(one);
    one->cpu_used_ns = cpu_ns() - cpu_before;
    one->lifetime_ns = wall_ns() - born;
    lapse_thread_detach(self);
    one->cpu_at_most_ns = cpu_ns() - cpu_at_start;
    one->lifetime_at_most_ns = wall_ns() - started;
    return NULL;
}

void worker_start(worker *one)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, one->stack_bytes ? one->stack_bytes : SMALL_STACK_BYTES);
    require(pthread_create(&one->thread, &attributes, run_worker, one) == 0);
    pthread_attr_destroy(&attributes);
}

FRAME void worker_join(worker *one)
{
    if (self)
        lapse_wait_begin(self, LAPSE_STATE_TASK, 0);
    require(pthread_join(one->thread, NULL) == 0);
    if (self)
        lapse_wait_end(self);
}

void *plugin_open(int variant, caller_of_action **function)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s/plugin-%d.so", TEST_DIRECTORY, variant);
    void *library = dlopen(text, RTLD_NOW);
    require(library);
    snprintf(text, sizeof text, "plugin_%d", variant);
    *function = (caller_of_action *)dlsym(library, text);
    require(*function);
    return library;
}
