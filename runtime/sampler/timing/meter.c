#include "runtime/sampler/timing/meter.h"

#include <stdbool.h>

/* The slack is half an interval, and a small part of the time used up to a few more. */
enum { SLACK_PART = 128, SLACK_INTERVALS = 8 };

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t slack(const cpu_meter *self, int64_t interval)
{
    return interval / 2 + smaller((int64_t)(self->used_ns / SLACK_PART), SLACK_INTERVALS * interval);
}

uint64_t meter_read(cpu_meter *self, uint64_t clock_ns)
{
    uint64_t advance = clock_ns > self->clock_ns ? clock_ns - self->clock_ns : 0;
    self->clock_ns += advance;
    self->used_ns += advance;
    self->balance_ns += (int64_t)advance;
    return advance;
}

/* One interval for each tick, as far as the balance and `allowance` cover its start, and then whatever
 * would still leave the balance too high. */
static uint64_t charge(cpu_meter *self, uint64_t ticks, uint64_t limit, int64_t interval, int64_t allowance)
{
    int64_t covered = self->balance_ns + allowance;
    int64_t count = covered < 0 ? 0 : smaller((int64_t)ticks, covered / interval + 1);
    int64_t overdue = (self->balance_ns - slack(self, interval)) / interval;
    if (count < overdue)
        count = overdue;
    if ((uint64_t)count > limit)
        count = (int64_t)limit;
    self->balance_ns -= count * interval;
    return (uint64_t)count;
}

uint64_t meter_charge_running(cpu_meter *self, uint64_t ticks, uint64_t limit, uint64_t interval_ns)
{
    return charge(self, ticks, limit, (int64_t)interval_ns, slack(self, (int64_t)interval_ns));
}

uint64_t meter_charge_unseen(cpu_meter *self, uint64_t ticks, uint64_t limit, uint64_t interval_ns)
{
    return charge(self, ticks, limit, (int64_t)interval_ns, -(int64_t)interval_ns / 2);
}

/* Whether a tick falls in a thread's last part of an interval has a variance of at most a quarter. */
static bool is_beyond_chance(const meter_pool *pool, int64_t interval)
{
    int64_t missing = pool->balance_ns / interval;
    return missing > 0 && 4 * missing > pool->meter_count / missing;
}

uint64_t meter_settle(cpu_meter *self, meter_pool *pool, uint64_t interval_ns)
{
    const int64_t interval = (int64_t)interval_ns;
    uint64_t count = 0;
    pool->balance_ns += self->balance_ns;
    pool->meter_count++;
    for (; self->balance_ns > 0 && is_beyond_chance(pool, interval); count++) {
        self->balance_ns -= interval;
        pool->balance_ns -= interval;
    }
    self->balance_ns = 0;
    return count;
}
