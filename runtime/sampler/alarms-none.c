/* The alarms of signals.h, for a system that has no timer for one thread. No thread has its own timers there.
 */
#include "runtime/sampler/signals.h"

bool sampler_thread_is_crowded(void)
{
    return false;
}

bool alarms_open(const os_thread *self, alarm_id *alarms, int count)
{
    (void)self, (void)alarms, (void)count;
    return false;
}

void alarms_close(const alarm_id *alarms, int count)
{
    (void)alarms, (void)count;
}

void alarm_set(alarm_id alarm, uint64_t time_ns)
{
    (void)alarm, (void)time_ns;
}
