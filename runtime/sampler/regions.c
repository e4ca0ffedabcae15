/* The public calls for regions, which are the spans between lapse_start and lapse_stop, and for settings and
 * the reading of the stores. LOCK_SAMPLER guards everything here. */
#include "runtime/api/lapse_private.h"
#include "runtime/process/code.h"
#include "runtime/sampler/sampler.h"
#include "runtime/support/clock.h"
#include "runtime/support/lock.h"
#include "runtime/support/sized.h"
#include "runtime/support/text.h"

enum { STORE_COUNT = LAPSE_STORE_ALLOCATIONS + 1 };

/* The outermost open region that records into one store. */
typedef struct {
    uint64_t depth; /* of nesting, from 1; zero if there is none */
    bool is_held;   /* open apart from the nesting, by lapse_hold */
    uint64_t counted_until_ns;
} region;

static store stashed;
static bool has_stashed;
static region regions[STORE_COUNT];
static uint64_t depth;
static lapse_mode time_mode;

static void lock_stores(void)
{
    lock_take(LOCK_SAMPLER);
    lock_take(LOCK_ALLOCATIONS);
}

static void unlock_stores(void)
{
    lock_drop(LOCK_ALLOCATIONS);
    lock_drop(LOCK_SAMPLER);
}

static bool is_open(lapse_store which)
{
    return regions[which].depth || regions[which].is_held;
}

static bool is_sampling(void)
{
    return is_open(LAPSE_STORE_TIME);
}

/* ---- Starting and stopping ---- */

static void count_elapsed(lapse_store which)
{
    uint64_t now_ns = system_now_ns();
    if (is_open(which))
        sampler_store(which)->stats.elapsed_ns += now_ns - regions[which].counted_until_ns;
    regions[which].counted_until_ns = now_ns;
}

static void reset_in_child(void)
{
    sampler_reset_in_child();
    regions[LAPSE_STORE_TIME] = (region){0};
}

__attribute__((constructor)) static void watch_forks(void)
{
    lock_on_fork(reset_in_child);
}

static lapse_status open_region(lapse_store which, lapse_mode mode)
{
    if (is_open(which))
        return LAPSE_OK;
    if (which == LAPSE_STORE_TIME && !sampler_start(mode))
        return LAPSE_ERROR_SYSTEM;
    time_mode = which == LAPSE_STORE_TIME ? mode : time_mode;
    count_elapsed(which);
    sampler_store(which)->stats.regions++;
    return LAPSE_OK;
}

/* `rest` is what keeps it open from now on. */
static void close_region(lapse_store which, region rest)
{
    count_elapsed(which);
    if (which == LAPSE_STORE_TIME && !rest.depth && !rest.is_held)
        sampler_stop();
    regions[which].depth = rest.depth;
    regions[which].is_held = rest.is_held;
}

lapse_status lapse_start(lapse_mode mode)
{
    if ((unsigned)mode > LAPSE_MODE_ALLOCATIONS)
        return LAPSE_ERROR_ARGUMENT;
    lapse_store which = mode == LAPSE_MODE_ALLOCATIONS ? LAPSE_STORE_ALLOCATIONS : LAPSE_STORE_TIME;
    code_prepare();
    lock_take(LOCK_SAMPLER);
    lapse_status status = open_region(which, mode);
    depth += status == LAPSE_OK;
    if (status == LAPSE_OK && !regions[which].depth)
        regions[which].depth = depth;
    lock_drop(LOCK_SAMPLER);
    return status;
}

lapse_status lapse_stop(void)
{
    lock_take(LOCK_SAMPLER);
    bool inside = depth != 0;
    for (lapse_store which = 0; inside && which <= LAPSE_STORE_ALLOCATIONS; which++)
        if (regions[which].depth == depth)
            close_region(which, (region){.is_held = regions[which].is_held});
    depth -= inside;
    lock_drop(LOCK_SAMPLER);
    return inside ? LAPSE_OK : LAPSE_ERROR_STATE;
}

lapse_status lapse_hold(lapse_mode mode, bool is_held)
{
    region *time = &regions[LAPSE_STORE_TIME];
    lapse_status status = LAPSE_OK;
    code_prepare();
    lock_take(LOCK_SAMPLER);
    if (is_held) {
        status = is_sampling() && mode != time_mode ? LAPSE_ERROR_STATE : open_region(LAPSE_STORE_TIME, mode);
        time->is_held |= status == LAPSE_OK;
    } else if (time->is_held) {
        close_region(LAPSE_STORE_TIME, (region){.depth = time->depth});
    }
    lock_drop(LOCK_SAMPLER);
    return status;
}

bool lapse_is_running(void)
{
    lock_take(LOCK_SAMPLER);
    bool running = is_sampling() || regions[LAPSE_STORE_ALLOCATIONS].depth;
    lock_drop(LOCK_SAMPLER);
    return running;
}

/* ---- Settings ---- */

lapse_status lapse_settings_get_sized(lapse_settings *settings, size_t settings_size)
{
    if (!settings)
        return LAPSE_ERROR_ARGUMENT;
    lock_take(LOCK_SAMPLER);
    const lapse_settings own = sampler_settings();
    lock_drop(LOCK_SAMPLER);
    sized_copy(settings, settings_size, &own, sizeof own);
    return LAPSE_OK;
}

lapse_status lapse_settings_set_sized(const lapse_settings *settings, size_t settings_size)
{
    if (!settings)
        return LAPSE_ERROR_ARGUMENT;
    lapse_settings lasting;
    sized_copy(&lasting, sizeof lasting, settings, settings_size);
    if (lasting.interval_ns < LAPSE_SHORTEST_INTERVAL_NS || lasting.interval_ns > LAPSE_LONGEST_INTERVAL_NS ||
        !lapse_selection_is_valid(lasting.threads))
        return LAPSE_ERROR_ARGUMENT;
    if (lasting.threads) {
        lasting.threads = text_intern(lasting.threads);
        if (!lasting.threads)
            return LAPSE_ERROR_MEMORY;
    }
    lock_stores();
    sampler_set(&lasting);
    unlock_stores();
    return LAPSE_OK;
}

/* ---- Names ---- */

/* The only samples of a task may still be in a queue. */
void sampler_sweep_names(void)
{
    sampler_collect_all();
    lock_take(LOCK_ALLOCATIONS);
    names_sweep((const store *const[]){sampler_store(LAPSE_STORE_TIME),
                                       sampler_store(LAPSE_STORE_ALLOCATIONS), &stashed},
                STORE_COUNT + has_stashed);
    lock_drop(LOCK_ALLOCATIONS);
}

void sampler_end_name(names_kind kind, uint64_t id)
{
    if (!names_end(kind, id))
        return;
    lock_take(LOCK_SAMPLER);
    sampler_sweep_names();
    lock_drop(LOCK_SAMPLER);
}

lapse_status lapse_task_end(uint64_t task)
{
    if (!task)
        return LAPSE_ERROR_ARGUMENT;
    sampler_end_name(NAMES_OF_TASKS, task);
    return LAPSE_OK;
}

/* ---- Reading and clearing ---- */

static bool is_store(lapse_store which)
{
    return (unsigned)which < STORE_COUNT;
}

static const store *up_to_date(lapse_store which)
{
    count_elapsed(which);
    if (which == LAPSE_STORE_TIME)
        sampler_flush();
    return sampler_store(which);
}

lapse_status lapse_stats_get_sized(lapse_store which, lapse_stats *stats, size_t stats_size)
{
    if (!stats || !is_store(which))
        return LAPSE_ERROR_ARGUMENT;
    lapse_stats own;
    lock_stores();
    store_stats(up_to_date(which), &own);
    unlock_stores();
    sized_copy(stats, stats_size, &own, sizeof own);
    return LAPSE_OK;
}

static void empty_store(lapse_store which)
{
    store_clear(sampler_store(which));
    sampler_store(which)->stats.regions = is_open(which);
}

static lapse_status take_snapshot(lapse_store which, bool drain, lapse_snapshot **snapshot,
                                  nested_sizes sizes, size_t sample_size)
{
    if (!snapshot || sizes.whole < sizes.first || !is_store(which))
        return LAPSE_ERROR_ARGUMENT;
    lock_stores();
    *snapshot = snapshot_sized(up_to_date(which), sampler_settings().interval_ns, sizes, sample_size);
    if (drain && *snapshot)
        empty_store(which);
    unlock_stores();
    return *snapshot ? LAPSE_OK : LAPSE_ERROR_MEMORY;
}

lapse_status lapse_snapshot_take_sized(lapse_store which, lapse_snapshot **snapshot, size_t snapshot_size,
                                       size_t stats_size, size_t sample_size)
{
    return take_snapshot(which, false, snapshot, (nested_sizes){snapshot_size, stats_size}, sample_size);
}

lapse_status lapse_snapshot_drain_sized(lapse_store which, lapse_snapshot **snapshot, size_t snapshot_size,
                                        size_t stats_size, size_t sample_size)
{
    return take_snapshot(which, true, snapshot, (nested_sizes){snapshot_size, stats_size}, sample_size);
}

static void clear(lapse_store which)
{
    count_elapsed(which);
    if (which == LAPSE_STORE_TIME)
        sampler_forget();
    empty_store(which);
}

lapse_status lapse_clear(lapse_store which)
{
    if (!is_store(which))
        return LAPSE_ERROR_ARGUMENT;
    lock_stores();
    clear(which);
    unlock_stores();
    return LAPSE_OK;
}

static void replace_time_store(const store *replacement)
{
    size_t budget_words = sampler_store(LAPSE_STORE_TIME)->budget_words;
    *sampler_store(LAPSE_STORE_TIME) = *replacement;
    sampler_store(LAPSE_STORE_TIME)->budget_words = budget_words;
}

lapse_status lapse_stash(void)
{
    lock_take(LOCK_SAMPLER);
    bool possible = !has_stashed && !is_sampling();
    if (possible) {
        stashed = *sampler_store(LAPSE_STORE_TIME);
        has_stashed = true;
        replace_time_store(&(store)STORE_EMPTY);
        clear(LAPSE_STORE_TIME);
    }
    lock_drop(LOCK_SAMPLER);
    return possible ? LAPSE_OK : LAPSE_ERROR_STATE;
}

lapse_status lapse_unstash(void)
{
    lock_take(LOCK_SAMPLER);
    const bool possible = has_stashed;
    if (possible) {
        clear(LAPSE_STORE_TIME);
        replace_time_store(&stashed);
        has_stashed = false;
    }
    lock_drop(LOCK_SAMPLER);
    return possible ? LAPSE_OK : LAPSE_ERROR_STATE;
}
