/* An adopted thread's time off a CPU. The sampler thread looks at it at each tick of wall-clock mode, and
 * walks the stack of a wait once, however long it lasts. */
#include "runtime/process/threads.h"
#include "runtime/sampler/adopted/adopted.h"
#include "runtime/sampler/signals-linux.h"

static bool has_run_since_look(const adopted_thread *thread)
{
    return os_thread_cpu_ns(thread->common.os) != thread->wait.cpu_ns;
}

void adopted_charge_wait(adopted_thread *thread, const moment *now)
{
    weigh_run run = *now->run;
    if (thread->wait.gets_frames)
        run.store = &thread->unjoined;
    weigh_charge(&thread->common.weigher, &run, WEIGH_BLOCKED,
                 &(weigh_stack){.stack = thread->wait.stack.stack});
}

void adopted_read_runnable(adopted_thread *thread)
{
    adopted_wait *wait = &thread->wait;
    thread_times times;
    if (!thread_read_times(&own_process, os_thread_id(thread->common.os), &times))
        return;
    if (times.runnable_ns > wait->system_runnable_ns)
        wait->runnable_ns += times.runnable_ns - wait->system_runnable_ns;
    wait->system_runnable_ns = times.runnable_ns;
}

/* Returns the time since the last look. */
static uint64_t read_clocks(adopted_thread *thread, const moment *now)
{
    adopted_wait *wait = &thread->wait;
    const uint64_t span_ns = now->now_ns - wait->looked_ns, before_ns = wait->runnable_ns;

    if (has_run_since_look(thread)) {
        adopted_charge_wait(thread, now);
        wait->goes_on = false;
        adopted_read_runnable(thread);
        wait->cpu_ns = os_thread_cpu_ns(thread->common.os);
    }
    wait->looked_ns = now->now_ns;
    const weigh_reading reading = {now->now_ns, wait->cpu_ns, wait->runnable_ns};
    if (now->run->mode == LAPSE_MODE_WALL) {
        weigh_times(&thread->common.weigher, now->run, reading);
    } else {
        weigh_cpu_sample(&thread->common.weigher, now->run, reading, 0);
        /* A wait for a CPU counts as active, so that the report does not call the program idle. */
        now->run->store->stats.hosted_ns += wait->runnable_ns - before_ns;
    }
    return span_ns;
}

void adopted_weigh_wait(adopted_thread *thread, const moment *now)
{
    const uint64_t span_ns = read_clocks(thread, now);
    if (thread->wait.goes_on)
        weigh_blocked(&thread->common.weigher, now->run, thread->wait.cause, span_ns);
}

/* The stack counts only if the thread has not run before the walk has ended. */
static bool find_wait(adopted_thread *thread)
{
    adopted_wait *wait = &thread->wait;
    if (has_run_since_look(thread))
        return false;
    const os_thread_status status = os_thread_observe(thread->common.os);
    stack_walk walk = {.stack = thread->common.stack, .interrupted = true};
    if (status == THREAD_DISPLACED || status == THREAD_READY)
        return false;
    const bool has_registers = os_thread_blocked_registers(thread->common.os, &walk.registers);
    if (!has_registers && status != THREAD_UNKNOWN)
        return false; /* it has just woken */
    wait->cause = status == THREAD_IN_DISK_WAIT ? LAPSE_STATE_IO : LAPSE_STATE_FOREIGN;
    wait->origin = adopted_origin_at(thread, &walk.registers, true);
    wait->stack.stack = (lapse_stack){.end = LAPSE_END_NO_RULE};
    wait->gets_frames = false;
    wait->found_cpu_ns = wait->cpu_ns;
    if (has_registers)
        source_walk(&walk, &wait->stack);
    return !has_run_since_look(thread);
}

void adopted_look_for_wait(adopted_thread *thread, const moment *now)
{
    adopted_wait *wait = &thread->wait;
    const uint64_t span_ns = read_clocks(thread, now);
    if (!wait->goes_on && find_wait(thread)) {
        /* Frames that the host has supplied so far are from before this wait. */
        thread->common.source->collect(&thread->common, now);
        wait->goes_on = true;
        thread->common.needs_after_visit = thread->requests_in_waits;
        now->run->store->stats.stacks_walked++;
    }
    if (wait->goes_on)
        weigh_blocked(&thread->common.weigher, now->run, wait->cause, span_ns);
}

/* If the thread has run since it was found blocked, its next frames are not those of the wait. */
void adopted_ask_host_in_wait(sampled_thread *common)
{
    adopted_thread *thread = adopted_of(common);
    adopted_ask_host(thread, thread->wait.origin);
    thread->wait.gets_frames = os_thread_cpu_ns(common->os) == thread->wait.found_cpu_ns;
    common->needs_after_visit = false;
}
