#include "runtime/vm/os/os.h"

#include <mach-o/loader.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

/* The futex of macOS 10.12 and later, on which libc++ builds atomic waits. XNU's <sys/ulock.h> has these. */
enum { UL_COMPARE_AND_WAIT = 1, ULF_WAKE_ALL = 0x100, NS_PER_SECOND = 1000000000 };
int __ulock_wait(uint32_t operation, void *address, uint64_t value, uint32_t timeout_us);
int __ulock_wake(uint32_t operation, void *address, uint64_t value);

/* From the linker. */
extern const struct mach_header_64 _mh_execute_header;

bool os_wait_on(_Atomic uint32_t *word, uint32_t seen)
{
    __ulock_wait(UL_COMPARE_AND_WAIT, (void *)word, seen, 0);
    return false;
}

long os_wake(_Atomic uint32_t *word, int most)
{
    __ulock_wake(UL_COMPARE_AND_WAIT | (most > 1 ? ULF_WAKE_ALL : 0), (void *)word, 0);
    return 0;
}

bool os_sleep_until(const struct timespec *until)
{
    int64_t left =
        until->tv_sec * NS_PER_SECOND + until->tv_nsec - (int64_t)clock_gettime_nsec_np(CLOCK_MONOTONIC);
    return left <= 0 || nanosleep(&(struct timespec){left / NS_PER_SECOND, left % NS_PER_SECOND}, NULL) == 0;
}

void os_name_own_thread(const char *name)
{
    pthread_setname_np(name);
}

int os_cpu_count(void)
{
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void os_prefer_huge_pages(void *memory, size_t size)
{
    (void)memory, (void)size;
}

void os_static_data(char **start, char **end)
{
    const struct load_command *command = (const void *)(&_mh_execute_header + 1);
    uintptr_t slide = 0;
    for (uint32_t i = 0; i < _mh_execute_header.ncmds; i++) {
        const struct segment_command_64 *segment = (const void *)command;
        if (command->cmd == LC_SEGMENT_64 && strcmp(segment->segname, SEG_TEXT) == 0)
            slide = (uintptr_t)&_mh_execute_header - segment->vmaddr;
        if (command->cmd == LC_SEGMENT_64 && strcmp(segment->segname, SEG_DATA) == 0) {
            *start = (char *)(slide + segment->vmaddr);
            *end = *start + segment->vmsize;
        }
        command = (const void *)((const char *)command + command->cmdsize);
    }
}

int os_prepare_repeats(void)
{
    return SIGALRM;
}

void os_repeat_interrupt(long nanoseconds)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, (suseconds_t)(nanoseconds / 1000)}}, NULL);
}

bool os_is_repeat(int number, int code)
{
    (void)code;
    return number == SIGALRM;
}
