/* The sampler's numbers against the system's clocks, on work whose split is known. The truth is measured in
 * the same run, so the bounds hold on a busy machine. No bound depends on how much the sampler missed. */
#include "runtime/support/lock.h"
#include "test/sampler/profile.h"
#include "test/sampler/workload.h"
#include "test/support/check-main.h"

#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#define RUNNING_OR_RUNNABLE (IN_STATE(RUNNING) | IN_STATE(RUNNABLE))

/* 1,500 samples, or 10,000. */
static uint64_t run_length(void)
{
    return short_or_long(1500, 10000) * MILLISECOND;
}

/* In points: about five standard deviations in the short form, and the stated target in the long. */
static double share_margin(void)
{
    return (double)short_or_long(60, 15) / 10;
}

/* ---- Shares of lines ---- */

void compute_in_foreign_code(uint64_t nanoseconds);

FRAME void compute_in_foreign_code(uint64_t nanoseconds)
{
    spin(nanoseconds);
}

enum { OWN = 1, KERNEL, FOREIGN, KERNEL_IN_WAIT, SLEEP, FOREIGN_SLEEP, LINE_END };

FRAME static void run_line(uint32_t line, uint64_t nanoseconds)
{
    if (line == FOREIGN || line == FOREIGN_SLEEP)
        lapse_foreign_begin(self);
    else if (line == KERNEL_IN_WAIT || line == SLEEP)
        lapse_wait_begin(self, line == SLEEP ? LAPSE_STATE_SLEEP : LAPSE_STATE_IO, 0);
    static void (*const work[])(uint64_t) = {NULL,       spin, use_kernel, compute_in_foreign_code,
                                             use_kernel, doze, doze};
    work[line](nanoseconds);
    if (line == FOREIGN || line == FOREIGN_SLEEP)
        lapse_foreign_end(self);
    else if (line == KERNEL_IN_WAIT || line == SLEEP)
        lapse_wait_end(self);
}

START_TEST(lines_get_their_shares)
{
    static const uint64_t longest_us[LINE_END] = {0, 3000, 1000, 2000, 1000, 1500, 500};
    uint64_t (*clock)(void) = _i == LAPSE_MODE_CPU ? cpu_ns : wall_ns;
    uint64_t seed = 1, truth[LINE_END] = {0}, total = 0;
    lapse_frame frame;
    enter(&frame, OWN);
    start(_i);
    for (uint64_t last = clock(), least_cpu = cpu_ns() + run_length() / 2;
         total < run_length() || cpu_ns() < least_cpu;) {
        uint32_t line = frame.line = 1 + (uint32_t)random_below(&seed, LINE_END - 1);
        run_line(line, random_below(&seed, longest_us[line] * MICROSECOND));
        uint64_t spent = clock() - last;
        truth[line] += spent;
        total += spent;
        last += spent;
    }
    stop();
    lapse_frame_pop(self, &frame);
    lapse_snapshot *profile = take_profile();
    require_near(profile->stats.weight, total, total, 3);
    ck_assert_double_le((double)(profile->stats.losses[LAPSE_LOSS_CUT] * MILLISECOND), percent_of(total, 1));
    require_within(WEIGHT(profile, .rooted = true), profile->stats.weight, percent_of(total, share_margin()));
    for (uint32_t line = OWN; line < LINE_END; line++)
        require_within(WEIGHT(profile, .line = line), truth[line],
                       percent_of(profile->stats.weight, share_margin()));
    require_within(WEIGHT(profile, .function = "compute_in_foreign_code"), truth[FOREIGN],
                   percent_of(profile->stats.weight, 2 * share_margin()));
    lapse_snapshot_free(profile);
}
END_TEST

FRAME static void count_to(int limit)
{
    for (volatile int i = 0; i < limit; i++)
        continue;
}

static void count_in_foreign_code(void)
{
    lapse_foreign_begin(self);
    count_to(1000);
    lapse_foreign_end(self);
}

/* How much longer a part takes for leaving hosted code and coming back. */
static double foreign_part_ratio(void)
{
    uint64_t plain = 0, foreign = 0;
    for (int round = 0; round < 100; round++) {
        uint64_t begun = cpu_ns();
        for (int i = 0; i < 500; i++)
            count_to(1000);
        uint64_t middle = cpu_ns();
        for (int i = 0; i < 500; i++)
            count_in_foreign_code();
        plain += middle - begun;
        foreign += cpu_ns() - middle;
    }
    return (double)foreign / (double)plain;
}

/* Each part takes far less time than a signal does to arrive. Lines 1 to 3 take turns with line 4. */
START_TEST(hosted_code_between_short_foreign_calls_keeps_its_share)
{
    lapse_frame frame;
    enter(&frame, 1);
    start(LAPSE_MODE_CPU);
    for (uint64_t end = cpu_ns() + run_length(); cpu_ns() < end;) {
        for (int i = 0; i < 500; i++) {
            for (frame.line = 1; frame.line < 3; frame.line++)
                count_to(1000);
            count_in_foreign_code();
        }
        frame.line = 4;
        for (int i = 0; i < 500; i++)
            count_to(1000);
    }
    stop();
    lapse_frame_pop(self, &frame);
    lapse_snapshot *profile = take_profile();
    const double ratio = foreign_part_ratio(), points = 2.5 * share_margin();
    for (uint32_t line = 1; line <= 4; line++) {
        uint64_t truth = (uint64_t)((double)run_length() * (line == 3 ? ratio : 1) / (3 + ratio));
        require_within(WEIGHT(profile, .line = line), truth, percent_of(profile->stats.weight, points));
    }
    lapse_snapshot_free(profile);
}
END_TEST

FRAME static void make_short_foreign_calls(void)
{
    for (int i = 0; i < 100; i++) {
        count_to(1000);
        count_in_foreign_code();
    }
}

/* The callers take turns far faster than the CPU timer fires. The task says which of them is running. */
START_TEST(stacks_between_short_foreign_calls_have_their_own_callers)
{
    lapse_frame frame;
    enter(&frame, 3);
    start(LAPSE_MODE_CPU);
    for (uint64_t end = cpu_ns() + run_length() / 3, caller = 1; cpu_ns() < end; caller = 3 - caller) {
        lapse_thread_set_task(self, 3);
        frame.line = (uint32_t)caller;
        count_to(30000); /* a stack from just before the first call is then of this caller too */
        lapse_thread_set_task(self, caller);
        make_short_foreign_calls();
    }
    stop();
    lapse_frame_pop(self, &frame);
    lapse_snapshot *profile = take_profile();
    ck_assert_uint_gt(WEIGHT(profile, .task = 1, .line = 1), run_length() / 10);
    ck_assert_uint_eq(WEIGHT(profile, .task = 1, .line = 2) + WEIGHT(profile, .task = 2, .line = 1), 0);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(work_in_step_with_the_interval_is_not_missed)
{
    uint64_t period = MILLISECOND / 2 << _i, brief = 0, total = 0;
    lapse_frame frame;
    enter(&frame, 2);
    start(LAPSE_MODE_CPU);
    for (uint64_t last = cpu_ns(); total < run_length() * 2 / 3;) {
        bool is_brief = wall_ns() % period < period / 10;
        frame.line = is_brief ? 1 : 2;
        while ((wall_ns() % period < period / 10) == is_brief)
            continue;
        uint64_t spent = cpu_ns() - last;
        brief += is_brief ? spent : 0;
        total += spent;
        last += spent;
    }
    stop();
    lapse_frame_pop(self, &frame);
    lapse_snapshot *profile = take_profile();
    require_within(WEIGHT(profile, .line = 1), brief, percent_of(profile->stats.weight, share_margin()));
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(regions_shorter_than_the_interval_add_up)
{
    uint64_t used = 0, at_most = 0;
    for (int i = 0; i < 1000; i++) {
        uint64_t outside = cpu_ns();
        start(LAPSE_MODE_CPU);
        uint64_t before = cpu_ns();
        spin(500 * MICROSECOND);
        used += cpu_ns() - before;
        stop();
        at_most += cpu_ns() - outside;
        for (volatile int between = 0; between < 100000; between++)
            continue;
    }
    lapse_snapshot *profile = take_profile();
    ck_assert_uint_eq(profile->stats.regions, 1000);
    require_between(profile->stats.weight, used, at_most, percent_of(used, 4));
    require_between(WEIGHT(profile, .function = "spin"), used, at_most,
                    percent_of(profile->stats.weight, 12));
    lapse_snapshot_free(profile);
}
END_TEST

/* A stack that is taken on the way down stands for a long rest, which this outlasts. */
static void spin_briefly(void)
{
    spin(3 * cpu_ns() + 300 * MILLISECOND);
}

static void spin_deep_down(worker *one)
{
    descend(one->argument, spin_briefly);
}

START_TEST(overload_costs_samples_and_not_time)
{
    worker deep = {spin_deep_down, .argument = _i ? 100000 : 500, .stack_bytes = 64 << 20};
    set_interval(MICROSECOND);
    start(LAPSE_MODE_CPU);
    worker_start(&deep);
    worker_join(&deep);
    stop();
    lapse_snapshot *profile = take_profile();
    require_between(WEIGHT(profile, .thread = deep.id), deep.cpu_used_ns, deep.cpu_at_most_ns, MILLISECOND);
    ck_assert_uint_lt(profile->stats.stacks_walked, profile->stats.weight / MICROSECOND / 10);
    ck_assert_uint_eq(profile->stats.losses[LAPSE_LOSS_CUT], 0);
    ck_assert_int_eq(profile->stats.losses[LAPSE_LOSS_TOO_DEEP] > 0, _i);
    ck_assert_uint_gt(WEIGHT(profile, .function = "spin", .rooted = true), deep.cpu_used_ns / 2);
    lapse_snapshot_free(profile);
}
END_TEST

/* ---- Shares of threads ---- */

static sem_t release, parked;

FRAME static void wait_for_release(worker *one)
{
    lapse_thread_set_task(self, one->argument);
    lapse_wait_begin(self, LAPSE_STATE_CHANNEL, 77);
    sem_post(&parked);
    while (sem_wait(&release) != 0)
        continue;
    lapse_wait_end(self);
}

static void spin_for_argument(worker *one)
{
    spin(one->argument);
}

static void start_idle(worker *idle, size_t count)
{
    sem_init(&release, 0, 0);
    sem_init(&parked, 0, 0);
    for (size_t i = 0; i < count; i++) {
        idle[i] = (worker){wait_for_release, "idle", .argument = 100 + i};
        worker_start(&idle[i]);
    }
    for (size_t i = 0; i < count; i++)
        require(sem_wait(&parked) == 0);
}

static void end_idle(worker *idle, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sem_post(&release);
    for (size_t i = 0; i < count; i++)
        worker_join(&idle[i]);
}

START_TEST(threads_follow_their_cpu_clocks)
{
    enum { IDLE = 7, BUSY = 6 };
    worker idle[IDLE], busy[BUSY];
    start_idle(idle, IDLE);
    wait_for(50 * MILLISECOND, LAPSE_STATE_SLEEP);
    start(LAPSE_MODE_CPU);
    for (uint64_t i = 0; i < BUSY; i++) {
        busy[i] = (worker){spin_for_argument, .argument = run_length() / (i < 4 ? 5 : 10)};
        worker_start(&busy[i]);
        wait_for(i * 20 * MILLISECOND, LAPSE_STATE_SLEEP);
    }
    for (int i = 0; i < BUSY; i++)
        worker_join(&busy[i]);
    stop();
    end_idle(idle, IDLE);
    lapse_snapshot *profile = take_profile();
    for (int i = 0; i < BUSY; i++) {
        uint64_t weight = WEIGHT(profile, .thread = busy[i].id);
        require_between(weight, busy[i].cpu_used_ns, busy[i].cpu_at_most_ns, 10 * MILLISECOND);
        require_within(WEIGHT(profile, .thread = busy[i].id, .function = "spin"), weight,
                       percent_of(run_length(), 1.5));
    }
    ck_assert_uint_le(WEIGHT(profile, .holder = 77), IDLE * MILLISECOND);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(threads_shorter_than_the_interval_add_up)
{
    uint64_t used = 0, at_most = 0;
    start(LAPSE_MODE_CPU);
    while (used < run_length() / 2) {
        worker brief = {spin_for_argument, .argument = 400 * MICROSECOND};
        worker_start(&brief);
        worker_join(&brief);
        used += brief.cpu_used_ns;
        at_most += brief.cpu_at_most_ns;
    }
    stop();
    lapse_snapshot *profile = take_profile();
    uint64_t weight = profile->stats.weight - WEIGHT(profile, .thread = 1);
    require_between(weight, used, at_most, percent_of(used, 3 * share_margin()));
    ck_assert_double_gt((double)weight, percent_of(used, 95));
    lapse_snapshot_free(profile);
}
END_TEST

/* So many at once keep the sampler thread from a CPU, and one another from its lock. */
START_TEST(a_crowd_of_short_threads_is_charged_to_its_work)
{
    enum { CROWD = 50 };
    worker crowd[CROWD];
    start(_i);
    for (uint64_t round = 0; round < short_or_long(30, 300); round++) {
        for (int i = 0; i < CROWD; i++) {
            crowd[i] = (worker){spin_for_argument, .argument = 300 * MICROSECOND};
            worker_start(&crowd[i]);
        }
        for (int i = 0; i < CROWD; i++)
            worker_join(&crowd[i]);
    }
    stop();
    lapse_snapshot *profile = take_profile();
    uint64_t weight = profile->stats.weight - WEIGHT(profile, .thread = 1);
    ck_assert_uint_lt(WEIGHT(profile, .function = "lapse_thread_detach"), weight / 20);
    if (_i == LAPSE_MODE_CPU)
        ck_assert_uint_gt(WEIGHT(profile, .function = "spin"), weight * 6 / 10);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(waiting_tasks_add_up_to_their_lifetimes_and_get_no_signal)
{
    enum { IDLE = 1000 };
    static worker idle[IDLE];
    start_idle(idle, IDLE);
    start(LAPSE_MODE_WALL);
    spin(500 * MILLISECOND);
    stop();
    end_idle(idle, IDLE);
    lapse_snapshot *profile = take_profile();
    uint64_t elapsed = profile->stats.elapsed_ns;
    for (int i = 0; i < IDLE; i += 37)
        require_near(WEIGHT(profile, .task = idle[i].argument, .states = IN_STATE(CHANNEL), .holder = 77,
                            .rooted = true),
                     elapsed, elapsed, 2);
    require_near(WEIGHT(profile, .thread = 1), elapsed, elapsed, 2);
    require_within(WEIGHT(profile, .thread = 1, .states = RUNNING_OR_RUNNABLE), elapsed,
                   percent_of(elapsed, 2));
    ck_assert_uint_le(profile->stats.signals_sent, profile->stats.ticks + IDLE / 10);
    require_near(profile->stats.hosted_ns, elapsed, elapsed, 2);
    ck_assert_uint_le(profile->sample_count, IDLE + 3 * profile->stats.ticks);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(threads_without_a_cpu_are_told_from_those_with_one)
{
    enum { BUSY = 3 };
    worker busy[BUSY];
    start(LAPSE_MODE_WALL);
    keep_to_one_cpu();
    for (int i = 0; i < BUSY; i++) {
        busy[i] = (worker){spin_for_argument, .argument = run_length() / 6};
        worker_start(&busy[i]);
    }
    for (int i = 0; i < BUSY; i++)
        worker_join(&busy[i]);
    stop();
    lapse_snapshot *profile = take_profile();
    for (int i = 0; i < BUSY; i++) {
        uint64_t life = busy[i].lifetime_ns, used = busy[i].cpu_used_ns;
        double margin = percent_of(life, 10);
        require_within(WEIGHT(profile, .thread = busy[i].id, .states = IN_STATE(RUNNING)), used, margin);
        require_between(WEIGHT(profile, .thread = busy[i].id, .states = IN_STATE(RUNNABLE)), life - used,
                        busy[i].lifetime_at_most_ns - used, margin);
    }
    lapse_snapshot_free(profile);
}
END_TEST

/* ---- States ---- */

static atomic_bool collected;

/* The test holds the sampler thread up while it works, as a scheduler might. */
START_TEST(work_that_the_sampler_missed_is_not_charged_to_the_next_wait)
{
    enum { ROUNDS = 10 };
    start(LAPSE_MODE_WALL);
    for (int round = 0; round < ROUNDS; round++) {
        lock_take(LOCK_SAMPLER);
        spin(20 * MILLISECOND);
        lapse_wait_begin(self, LAPSE_STATE_SLEEP, 0);
        lock_drop(LOCK_SAMPLER);
        doze(20 * MILLISECOND);
        lapse_wait_end(self);
    }
    stop();
    lapse_snapshot *profile = take_profile();
    const uint64_t work = 20 * MILLISECOND * ROUNDS;
    require_near(WEIGHT(profile, .states = IN_STATE(RUNNING)), work, work, 20);
    lapse_snapshot_free(profile);
}
END_TEST

static void park_until_released(int number)
{
    (void)number;
    sem_post(&parked);
    while (sem_wait(&release) != 0)
        continue;
}

static void work_until_collected(worker *one)
{
    lapse_frame frame;
    enter(&frame, 3);
    sem_post(&parked);
    while (!collected) {
        if (one->argument)
            wait_for(5 * MILLISECOND, LAPSE_STATE_SLEEP);
        else
            spin(5 * MILLISECOND);
    }
    lapse_frame_pop(self, &frame);
}

/* As libgc does it: by a signal whose handler masks all others. */
START_TEST(a_stop_for_the_collector_keeps_the_stack)
{
    struct sigaction park = {.sa_handler = park_until_released};
    sigfillset(&park.sa_mask);
    sigaction(SIGUSR2, &park, NULL);
    sem_init(&parked, 0, 0);
    sem_init(&release, 0, 0);
    worker task = {work_until_collected, .argument = (uint64_t)_i};
    start(LAPSE_MODE_WALL);
    worker_start(&task);
    while (sem_wait(&parked) != 0)
        continue;
    uint64_t before = wall_ns();
    lapse_world_stop(self);
    self->activity = LAPSE_ACTIVITY_COLLECTING;
    pthread_kill(task.thread, SIGUSR2);
    spin(200 * MILLISECOND);
    self->activity = LAPSE_ACTIVITY_OWN_CODE;
    lapse_world_resume(self);
    uint64_t stopped = wall_ns() - before;
    sem_post(&release);
    wait_for(5 * MILLISECOND, LAPSE_STATE_SLEEP);
    collected = true;
    worker_join(&task);
    stop();
    lapse_snapshot *profile = take_profile();
    double margin = percent_of(stopped, 10);
    require_between(WEIGHT(profile, .thread = task.id), task.lifetime_ns, task.lifetime_at_most_ns,
                    3 * MILLISECOND);
    require_within(WEIGHT(profile, .line = 3, .states = IN_STATE(COLLECTOR), .rooted = true), stopped,
                   margin);
    require_within(WEIGHT(profile, .thread = 1, .activity = LAPSE_ACTIVITY_COLLECTING), stopped, margin);
    ck_assert_uint_eq(WEIGHT(profile, .thread = 1, .states = IN_STATE(COLLECTOR)), 0);
    lapse_snapshot_free(profile);
}
END_TEST

FRAME static void block_then_compute(void)
{
    lapse_foreign_begin(self);
    poll(NULL, 0, 200);
    compute_in_foreign_code(200 * MILLISECOND);
    lapse_foreign_end(self);
}

START_TEST(one_foreign_call_shows_where_it_blocks_and_where_it_runs)
{
    start(LAPSE_MODE_WALL);
    descend(1, block_then_compute);
    stop();
    lapse_snapshot *profile = take_profile();
    const uint64_t part = 200 * MILLISECOND;
    double margin = percent_of(part, 20);
    require_within(WEIGHT(profile, .states = IN_STATE(FOREIGN), .rooted = true), part, margin);
    require_within(WEIGHT(profile, .states = IN_STATE(RUNNING), .function = "compute_in_foreign_code"), part,
                   margin);
    ck_assert_double_gt((double)(WEIGHT(profile, .function = "poll") + WEIGHT(profile, .function = "__poll")),
                        percent_of(part, 50));
    ck_assert_uint_le(profile->stats.signals_sent, 20);
    ck_assert_uint_lt(profile->stats.hosted_ns, profile->stats.elapsed_ns - part);
    lapse_snapshot_free(profile);
}
END_TEST

static pthread_mutex_t contended = PTHREAD_MUTEX_INITIALIZER;

void block_unannounced(worker *one);

FRAME void block_unannounced(worker *one)
{
    (void)one;
    sem_post(&parked);
    pthread_mutex_lock(&contended);
    pthread_mutex_unlock(&contended);
}

START_TEST(hosted_code_that_blocks_on_a_lock_keeps_its_callers)
{
    worker blocked = {.routine = block_unannounced};
    sem_init(&parked, 0, 0);
    pthread_mutex_lock(&contended);
    worker_start(&blocked);
    require(sem_wait(&parked) == 0);
    start(LAPSE_MODE_WALL);
    while (time_stats().stacks_walked < 100)
        wait_for(20 * MILLISECOND, LAPSE_STATE_SLEEP);
    lapse_snapshot *profile = take_profile();
    stop();
    pthread_mutex_unlock(&contended);
    worker_join(&blocked);
    ck_assert_uint_gt(WEIGHT(profile, .thread = blocked.id, .states = IN_STATE(LOCK)), 0);
    ck_assert_uint_eq(WEIGHT(profile, .function = "block_unannounced", .rooted = true),
                      WEIGHT(profile, .thread = blocked.id));
    lapse_snapshot_free(profile);
}
END_TEST

static void spin_as_task(worker *one)
{
    lapse_thread_set_task(self, one->argument);
    spin(60 * MILLISECOND);
}

START_TEST(threads_that_are_left_out_cost_nothing)
{
    static const char *const selections[] = {"wanted", "task:5", "job*", "!main,!other,!task:6"};
    worker wanted = {spin_as_task, "wanted", .argument = 5}, other = {spin_as_task, "other", .argument = 6};
    lapse_settings settings;
    lapse_settings_get(&settings);
    settings.threads = selections[_i];
    ck_assert_int_eq(lapse_settings_set(&settings), LAPSE_OK);
    ck_assert_int_eq(lapse_task_set_name(5, "job five"), LAPSE_OK);
    start(LAPSE_MODE_WALL);
    worker_start(&other);
    worker_join(&other);
    ck_assert_uint_eq(time_stats().signals_sent, 0);
    worker_start(&wanted);
    worker_join(&wanted);
    stop();
    lapse_snapshot *profile = take_profile();
    ck_assert_uint_eq(WEIGHT(profile, .thread = wanted.id), profile->stats.weight);
    ck_assert_uint_gt(WEIGHT(profile, .task = 5), 40 * MILLISECOND);
    ck_assert(profile->thread_count == 3 && profile->task_count == 1);
    ck_assert_str_eq(profile->tasks[0].name, "job five");
    lapse_snapshot_free(profile);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sampler truth");
    TCase *all = test_case(suite, "all", "exact");
    tcase_add_checked_fixture(all, attach_main, NULL);
    tcase_add_loop_test(all, lines_get_their_shares, LAPSE_MODE_CPU, LAPSE_MODE_WALL + 1);
    tcase_add_loop_test(all, work_in_step_with_the_interval_is_not_missed, (int)short_or_long(1, 0),
                        (int)short_or_long(2, 4));
    tcase_add_test(all, hosted_code_between_short_foreign_calls_keeps_its_share);
    tcase_add_test(all, stacks_between_short_foreign_calls_have_their_own_callers);
    tcase_add_test(all, regions_shorter_than_the_interval_add_up);
    tcase_add_loop_test(all, overload_costs_samples_and_not_time, 0, 2);
    tcase_add_test(all, threads_follow_their_cpu_clocks);
    tcase_add_test(all, threads_shorter_than_the_interval_add_up);
    tcase_add_loop_test(all, a_crowd_of_short_threads_is_charged_to_its_work, LAPSE_MODE_CPU,
                        LAPSE_MODE_WALL + 1);
    tcase_add_test(all, waiting_tasks_add_up_to_their_lifetimes_and_get_no_signal);
    tcase_add_test(all, threads_without_a_cpu_are_told_from_those_with_one);
    tcase_add_loop_test(all, a_stop_for_the_collector_keeps_the_stack, 0, 2);
    tcase_add_test(all, work_that_the_sampler_missed_is_not_charged_to_the_next_wait);
    tcase_add_test(all, one_foreign_call_shows_where_it_blocks_and_where_it_runs);
    tcase_add_test(all, hosted_code_that_blocks_on_a_lock_keeps_its_callers);
    tcase_add_loop_test(all, threads_that_are_left_out_cost_nothing, 0, 4);
    return suite;
}
