/* suspend.h for macOS. */
#include "runtime/sampler/suspend.h"
#include "runtime/support/clock.h"
#include "runtime/support/system.h"
#include "runtime/unwind/context-darwin.h"

#include <errno.h>
#include <mach/mach_time.h>
#include <pthread.h>
#include <signal.h>

/* ---- The sampler thread ---- */

const uint64_t sampler_thread_lateness_ns = 0;

static mach_timebase_info_data_t timebase;

/* The class keeps the system from putting the thread's timers off to save power. */
bool helper_thread_start(void *(*run)(void *unused))
{
    mach_timebase_info(&timebase);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_set_qos_class_np(&attributes, QOS_CLASS_USER_INTERACTIVE, 0);
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, run, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    errno = error;
    return !error;
}

void precise_sleep_until(uint64_t deadline_ns)
{
    mach_wait_until((uint64_t)((unsigned __int128)deadline_ns * timebase.denom / timebase.numer) + 1);
}

/* ---- Threads ---- */

/* Makes each call that is made while a thread is suspended, since binding it then would enter dyld. */
static void bind_calls(void)
{
    cpu_registers registers;
    thread_suspend(MACH_PORT_NULL);
    context_of_thread(MACH_PORT_NULL, &registers);
    thread_resume(MACH_PORT_NULL);
    system_read((uintptr_t)&timebase, &registers, 1);
    system_now_ns();
}

native_thread native_thread_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, bind_calls);
    return mach_thread_self();
}

void native_thread_close(native_thread thread)
{
    if (thread)
        mach_port_deallocate(mach_task_self(), (mach_port_t)thread);
}

bool native_thread_suspend(native_thread thread, cpu_registers *registers, uintptr_t *stack_floor)
{
    (void)stack_floor;
    if (thread_suspend((thread_act_t)thread) != KERN_SUCCESS)
        return false;
    if (context_of_thread((thread_act_t)thread, registers))
        return true;
    native_thread_resume(thread);
    return false;
}

void native_thread_resume(native_thread thread)
{
    thread_resume((thread_act_t)thread);
}

static thread_basic_info_data_t basic_info(native_thread thread)
{
    thread_basic_info_data_t info = {0};
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
    thread_info((thread_act_t)thread, THREAD_BASIC_INFO, (thread_info_t)&info, &count);
    return info;
}

uint64_t native_thread_cpu_ns(native_thread thread)
{
    const thread_basic_info_data_t info = basic_info(thread);
    return ((uint64_t)info.user_time.seconds + (uint64_t)info.system_time.seconds) * NSEC_PER_SEC +
           ((uint64_t)info.user_time.microseconds + (uint64_t)info.system_time.microseconds) * NSEC_PER_USEC;
}

os_thread_status native_thread_status(native_thread thread)
{
    switch (basic_info(thread).run_state) {
    case TH_STATE_RUNNING:
        return THREAD_READY;
    case TH_STATE_WAITING:
        return THREAD_BLOCKED;
    case TH_STATE_UNINTERRUPTIBLE:
        return THREAD_IN_DISK_WAIT;
    default:
        return THREAD_UNKNOWN;
    }
}
