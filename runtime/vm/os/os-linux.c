#include "runtime/vm/os/os.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From the linker. */
extern char __data_start[], _end[];

static timer_t repeater;

bool os_wait_on(_Atomic uint32_t *word, uint32_t seen)
{
    return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0) == 0;
}

long os_wake(_Atomic uint32_t *word, int most)
{
    return syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, most, NULL, NULL, 0);
}

bool os_sleep_until(const struct timespec *until)
{
    return clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, until, NULL) == 0;
}

void os_name_own_thread(const char *name)
{
    pthread_setname_np(pthread_self(), name);
}

int os_cpu_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
}

void os_prefer_huge_pages(void *memory, size_t size)
{
    enum { HUGE_PAGE = 2 << 20 };
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise((char *)memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

void os_static_data(char **start, char **end)
{
    *start = __data_start;
    *end = _end;
}

int os_prepare_repeats(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGINT};
    return timer_create(CLOCK_MONOTONIC, &event, &repeater) ? 0 : SIGINT;
}

void os_repeat_interrupt(long nanoseconds)
{
    timer_settime(repeater, 0, &(struct itimerspec){.it_value = {0, nanoseconds}}, NULL);
}

bool os_is_repeat(int number, int code)
{
    (void)number;
    return code == SI_TIMER;
}
