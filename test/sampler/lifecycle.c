/* Starting, stopping, clearing and changing the settings, while threads come and go. */
#include "runtime/api/lapse_private.h"
#include "test/sampler/profile.h"
#include "test/sampler/workload.h"
#include "test/support/check-main.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>

static atomic_bool finished;

static void spin_until_sampled(void)
{
    for (uint64_t before = time_stats().weight; time_stats().weight == before;)
        spin(MILLISECOND);
}

static void live_briefly(worker *one)
{
    spin(one->argument);
    wait_for(one->argument, LAPSE_STATE_SLEEP);
}

static void *end_without_detaching(void *unused)
{
    attach(NULL);
    spin(100 * MICROSECOND);
    return unused;
}

static void churn_threads(worker *one)
{
    for (uint64_t seed = one->argument; !finished;) {
        worker brief = {live_briefly, .argument = random_below(&seed, 300 * MICROSECOND)};
        if (random_below(&seed, 2))
            worker_start(&brief);
        else
            require(pthread_create(&brief.thread, NULL, end_without_detaching, NULL) == 0);
        worker_join(&brief);
    }
}

START_TEST(nothing_is_added_after_a_stop)
{
    worker churn = {churn_threads, .argument = 1};
    uint64_t seed = 1, cycles = short_or_long(2000, 100000);
    set_interval(100 * MICROSECOND);
    worker_start(&churn);
    lapse_stats stopped = time_stats();
    for (uint64_t i = 0; i < cycles; i++) {
        require(time_stats().weight == stopped.weight && time_stats().signals_sent == stopped.signals_sent);
        start(i % 2);
        spin(random_below(&seed, 100 * MICROSECOND));
        stop();
        stopped = time_stats();
        spin(random_below(&seed, 50 * MICROSECOND));
    }
    finished = true;
    worker_join(&churn);
    ck_assert(stopped.regions == cycles && stopped.weight > 0);
    lapse_snapshot_free(take_profile());
}
END_TEST

START_TEST(any_order_of_calls_keeps_the_accounts)
{
    worker churn = {churn_threads, .argument = 2};
    uint64_t seed = (uint64_t)_i, depth = 0;
    set_interval(100 * MICROSECOND);
    worker_start(&churn);
    for (uint64_t i = short_or_long(600, 30000); i > 0; i--) {
        uint64_t choice = random_below(&seed, 10);
        if (choice < 2 && depth < 3) {
            start(random_below(&seed, 3));
            depth++;
        } else if (choice < 4) {
            require(lapse_stop() == (depth ? LAPSE_OK : LAPSE_ERROR_STATE));
            depth -= depth > 0;
        } else if (choice == 4) {
            lapse_clear(LAPSE_STORE_TIME);
        } else if (choice == 5) {
            set_budget(random_below(&seed, 1 << random_below(&seed, 16)));
        } else {
            spin(300 * MICROSECOND);
        }
        require(lapse_is_running() == (depth > 0));
        lapse_snapshot_free(take_profile());
    }
    finished = true;
    worker_join(&churn);
}
END_TEST

static void allocate_as_new_tasks(worker *one)
{
    for (uint64_t task = one->argument; !finished; task += 2) {
        lapse_thread_set_task(self, task);
        require(lapse_allocation_record(self, "Pair", 16, 1) == LAPSE_OK);
    }
}

/* The sweep reads the store of allocations, which the other thread keeps moving. The sanitizers see any race.
 */
START_TEST(names_are_swept_while_another_thread_records_allocations)
{
    enum { TASKS = 20000 };
    worker allocator = {allocate_as_new_tasks, .argument = 1};
    set_budget(20000);
    worker_start(&allocator);
    for (uint64_t task = 2; task <= 2 * (uint64_t)TASKS; task += 2) {
        require(lapse_task_set_name(task, "ended") == LAPSE_OK);
        require(lapse_task_end(task) == LAPSE_OK);
    }
    finished = true;
    worker_join(&allocator);
    lapse_snapshot *profile = take_profile();
    ck_assert_uint_lt(profile->task_count, TASKS / 10);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(regions_nest)
{
    start(LAPSE_MODE_CPU);
    start(LAPSE_MODE_WALL);
    start(LAPSE_MODE_ALLOCATIONS);
    stop();
    stop();
    spin_until_sampled();
    stop();
    ck_assert(!lapse_is_running());
    ck_assert_int_eq(lapse_stop(), LAPSE_ERROR_STATE);
    ck_assert_uint_eq(time_stats().regions, 1);
}
END_TEST

static long context_switches_of_other_threads(void)
{
    struct rusage own, all;
    getrusage(RUSAGE_THREAD, &own);
    getrusage(RUSAGE_SELF, &all);
    return all.ru_nvcsw - own.ru_nvcsw;
}

START_TEST(nothing_wakes_while_the_profiler_is_off)
{
    start(LAPSE_MODE_WALL);
    lapse_foreign_begin(self);
    spin(20 * MILLISECOND);
    lapse_foreign_end(self);
    stop();
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    /* The sampler thread goes to sleep only when it next has a CPU. */
    long before = -1;
    for (int tries = 0; context_switches_of_other_threads() != before; tries++) {
        ck_assert_int_lt(tries, 10);
        before = context_switches_of_other_threads();
        spin(200 * MILLISECOND);
    }
    sigpending(&all);
    ck_assert(sigisemptyset(&all));
}
END_TEST

START_TEST(a_program_may_exit_inside_a_region)
{
    worker churn = {churn_threads, .argument = 3};
    set_interval(100 * MICROSECOND);
    start(LAPSE_MODE_WALL);
    worker_start(&churn);
    spin_until_sampled();
    exit(7);
}
END_TEST

static void require_whole_wait(const lapse_snapshot *profile)
{
    require_between(WEIGHT(profile, .holder = 9), 200 * MILLISECOND, profile->stats.elapsed_ns,
                    20 * MILLISECOND);
}

START_TEST(a_snapshot_has_the_wait_that_is_still_going_on)
{
    start(LAPSE_MODE_WALL);
    lapse_wait_begin(self, LAPSE_STATE_LOCK, 9);
    doze(200 * MILLISECOND);
    lapse_snapshot *first = take_profile();
    lapse_clear(LAPSE_STORE_TIME);
    doze(200 * MILLISECOND);
    lapse_wait_end(self);
    stop();
    lapse_snapshot *second = take_profile();
    require_whole_wait(first);
    require_whole_wait(second);
    lapse_snapshot_free(first);
    lapse_snapshot_free(second);
}
END_TEST

START_TEST(bad_settings_change_nothing)
{
    start(LAPSE_MODE_CPU);
    spin_until_sampled();
    stop();
    uint64_t weight = time_stats().weight;
    const lapse_settings bad[] = {{.interval_ns = 0}, {.interval_ns = UINT64_MAX}, {SECOND, .threads = "1,"}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        ck_assert_int_eq(lapse_settings_set(&bad[i]), LAPSE_ERROR_ARGUMENT);
    lapse_settings settings;
    lapse_settings_get(&settings);
    ck_assert(settings.interval_ns == MILLISECOND && settings.jitter && !settings.threads);
    set_interval(SECOND);
    ck_assert_uint_eq(time_stats().weight, weight);
    ck_assert_int_eq(lapse_start((lapse_mode)9), LAPSE_ERROR_ARGUMENT);
    ck_assert_int_eq(lapse_thread_attach("twice", &self), LAPSE_ERROR_STATE);
}
END_TEST

START_TEST(a_new_interval_takes_effect_inside_a_region)
{
    set_interval(LAPSE_LONGEST_INTERVAL_NS);
    start(LAPSE_MODE_WALL);
    set_interval(MILLISECOND);
    spin_until_sampled();
    stop();
    ck_assert_uint_gt(time_stats().ticks, 0);
}
END_TEST

START_TEST(stashed_samples_come_back_unmixed)
{
    start(LAPSE_MODE_CPU);
    ck_assert_int_eq(lapse_stash(), LAPSE_ERROR_STATE);
    spin_until_sampled();
    stop();
    uint64_t weight = time_stats().weight;
    ck_assert_int_eq(lapse_stash(), LAPSE_OK);
    ck_assert_int_eq(lapse_stash(), LAPSE_ERROR_STATE);
    ck_assert_uint_eq(time_stats().weight, 0);
    start(LAPSE_MODE_CPU);
    spin_until_sampled();
    stop();
    lapse_unstash();
    ck_assert_uint_eq(time_stats().weight, weight);
    lapse_snapshot_free(take_profile());
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sampler lifecycle");
    TCase *any = test_case(suite, "races", NULL), *exact = test_case(suite, "quiet", "exact");
    tcase_add_checked_fixture(any, attach_main, NULL);
    tcase_add_test(any, nothing_is_added_after_a_stop);
    tcase_add_loop_test(any, any_order_of_calls_keeps_the_accounts, 0, 3);
    tcase_add_test(any, names_are_swept_while_another_thread_records_allocations);
    tcase_add_test(any, regions_nest);
    tcase_add_test(any, a_snapshot_has_the_wait_that_is_still_going_on);
    tcase_add_test(any, bad_settings_change_nothing);
    tcase_add_test(any, a_new_interval_takes_effect_inside_a_region);
    tcase_add_test(any, stashed_samples_come_back_unmixed);
    tcase_add_checked_fixture(exact, attach_main, NULL);
    tcase_add_test(exact, nothing_wakes_while_the_profiler_is_off);
    tcase_add_exit_test(exact, a_program_may_exit_inside_a_region, 7);
    return suite;
}
