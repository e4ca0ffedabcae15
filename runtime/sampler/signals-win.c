/* suspend.h for Windows 10 1803 and later. */
#include "runtime/sampler/coarse-clock.h"
#include "runtime/sampler/suspend.h"
#include "runtime/support/clock.h"
#include "runtime/support/system.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <windows.h>

/* mingw-w64's headers lack CREATE_WAITABLE_TIMER_HIGH_RESOLUTION before version 11. */
enum { HIGH_RESOLUTION = 2, NS_PER_UNIT = 100 };

typedef struct {
    HANDLE handle;
    const volatile NT_TIB *block;
} windows_thread;

static HANDLE timer;

/* ---- The sampler thread ---- */

/* Windows' clock interrupts come no closer than this. */
const uint64_t sampler_thread_lateness_ns = 500000;

/* Wine's server rounds a timer's wait up to a whole millisecond, and takes some more. Its NtDelayExecution
 * is exact, so there that waits for the last part. On Windows it would wait for a tick of 15.6 ms. */
enum { WINE_TIMER_LAG_NS = 1500000 };
typedef LONG NTAPI delay_call(BOOLEAN alertable, const LARGE_INTEGER *distance);
static delay_call *exact_delay;

static void prepare_timer(void)
{
    HMODULE system = GetModuleHandleW(L"ntdll.dll");
    timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    if (GetProcAddress(system, "wine_get_version"))
        exact_delay = (delay_call *)(void *)GetProcAddress(system, "NtDelayExecution");
}

bool helper_thread_start(void *(*run)(void *unused))
{
    if (!timer)
        prepare_timer();
    pthread_t thread;
    errno = timer ? pthread_create(&thread, NULL, run, NULL) : ENOSYS;
    if (errno)
        return false;
    SetThreadPriority(pthread_gethandle(thread), THREAD_PRIORITY_TIME_CRITICAL);
    return true;
}

/* An absolute due time would follow the time of day, so the deadline is given as a distance. */
void precise_sleep_until(uint64_t deadline_ns)
{
    const int64_t left_ns = (int64_t)(deadline_ns - system_now_ns());
    const int64_t on_timer_ns = left_ns - (exact_delay ? WINE_TIMER_LAG_NS : 0);
    const LARGE_INTEGER distance = {.QuadPart = -(on_timer_ns > 0 ? on_timer_ns : left_ns) / NS_PER_UNIT - 1};
    if (on_timer_ns > 0 && SetWaitableTimer(timer, &distance, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else if (exact_delay && left_ns > 0)
        exact_delay(FALSE, &distance);
}

/* ---- Threads ---- */

static HANDLE handle_of(native_thread thread)
{
    return ((const windows_thread *)thread)->handle;
}

native_thread native_thread_open(void)
{
    windows_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return 0;
    DWORD rights = THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION;
    thread->handle = OpenThread(rights, FALSE, GetCurrentThreadId());
    /* Not NtCurrentTeb, which gcc 12 takes for a read of address 0x30. */
    __asm__("movq %%gs:%c1, %0" : "=r"(thread->block) : "i"(offsetof(NT_TIB, Self)));
    if (thread->handle)
        return (native_thread)thread;
    free(thread);
    errno = EACCES;
    return 0;
}

void native_thread_close(native_thread thread)
{
    CloseHandle(handle_of(thread));
    free((void *)thread);
}

/* SuspendThread only asks. It is GetThreadContext that waits until the thread has stopped. Below the
 * stack's limit lies its guard page, which only the thread itself may touch. */
bool native_thread_suspend(native_thread thread, cpu_registers *registers, uintptr_t *stack_floor)
{
    if (SuspendThread(handle_of(thread)) == (DWORD)-1)
        return false;
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER};
    if (!GetThreadContext(handle_of(thread), &context)) {
        native_thread_resume(thread);
        return false;
    }
    cpu_registers_from_signal(registers, &context);
    *stack_floor = (uintptr_t)((const windows_thread *)thread)->block->StackLimit;
    return true;
}

void native_thread_resume(native_thread thread)
{
    ResumeThread(handle_of(thread));
}

static uint64_t cpu_ns_of(HANDLE thread)
{
    FILETIME created, ended, kernel = {0}, user = {0};
    GetThreadTimes(thread, &created, &ended, &kernel, &user);
    uint64_t high = (uint64_t)kernel.dwHighDateTime + user.dwHighDateTime;
    return ((high << 32) + kernel.dwLowDateTime + user.dwLowDateTime) * NS_PER_UNIT;
}

uint64_t native_thread_cpu_ns(native_thread thread)
{
    return cpu_ns_of(handle_of(thread));
}

uint64_t system_own_cpu_ns(void)
{
    static SYSTEM_THREAD_LOCAL uint64_t used_ns, asked_ns;
    uint64_t now_ns = system_now_ns();
    if (now_ns - asked_ns >= COARSE_CLOCK_ASK_NS) {
        used_ns = cpu_ns_of(GetCurrentThread());
        asked_ns = now_ns;
    }
    return used_ns;
}

/* Windows tells only by listing every thread of every process. */
os_thread_status native_thread_status(native_thread thread)
{
    (void)thread;
    return THREAD_UNKNOWN;
}
