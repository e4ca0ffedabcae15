/* Threads that promise nothing, and frames that come at a safe point. */
#include "test/install/support.h"

#include <pthread.h>

enum { WORK_MS = 200, NEARLY_ALL_MS = 150, CLOCK_SLACK_MS = 20 };

static void count_request(void *requests)
{
    ++*(volatile int *)requests;
}

OWN_FRAME void builtin(void)
{
    spin(WORK_MS);
    STAY();
}

OWN_FRAME void run_bytecode(void)
{
    builtin();
    STAY();
}

static void supply(const lapse_host_frame *frames, size_t count)
{
    expect(LAPSE_OK, lapse_frames_supply(frames, count));
}

START_TEST(frames_join_the_stacks_taken_before_them)
{
    static volatile int requests;
    const lapse_host_frame first[] = {{function_named("find"), 0, (uintptr_t)builtin},
                                      {function_named("inner"), 2, 0},
                                      {function_named("outer"), 1, (uintptr_t)run_bytecode + 1}};
    const lapse_host_frame second[] = {{function_named("absent"), 5, (uintptr_t)supply},
                                       {function_named("outer"), 4, (uintptr_t)run_bytecode}};
    expect(LAPSE_OK, lapse_thread_adopt("host", count_request, (void *)&requests));
    expect(LAPSE_OK, lapse_start(LAPSE_MODE_CPU));
    run_bytecode();
    supply(first, 3);
    run_bytecode();
    supply(second, 2);
    run_bytecode();
    expect(LAPSE_OK, lapse_stop());
    const int final_requests = requests;
    ck_assert_int_gt(final_requests, 0);
    ck_assert_double_gt(milliseconds_in(" * run_bytecode outer:1 inner:2 builtin find:0 spin *"),
                        NEARLY_ALL_MS);
    ck_assert_double_gt(milliseconds_in(" * run_bytecode outer:4 absent:5 builtin spin *"), NEARLY_ALL_MS);
    ck_assert_double_gt(milliseconds_in(" * run_bytecode builtin spin *"), NEARLY_ALL_MS);
    ck_assert_double_eq_tol(milliseconds_in("*"), 3 * WORK_MS, CLOCK_SLACK_MS);
    ck_assert_int_eq(requests, final_requests);
}
END_TEST

static void *end_without_release(void *unused)
{
    require(lapse_thread_adopt(NULL, NULL, NULL) == LAPSE_OK);
    builtin();
    return unused;
}

static void run_thread(void)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, end_without_release, NULL), 0);
    pthread_join(thread, NULL);
}

START_TEST(a_thread_that_ends_leaves_its_samples_unless_it_is_left_out)
{
    lapse_settings settings;
    lapse_settings_get(&settings);
    settings.threads = "!2";
    expect(LAPSE_OK, lapse_settings_set(&settings));
    expect(LAPSE_OK, lapse_start(LAPSE_MODE_CPU));
    run_thread();
    run_thread();
    expect(LAPSE_OK, lapse_stop());
    ck_assert_double_gt(milliseconds_in(" * end_without_release builtin spin *"), NEARLY_ALL_MS);
    ck_assert_double_eq_tol(milliseconds_in("*"), WORK_MS, CLOCK_SLACK_MS);
}
END_TEST

START_TEST(clearing_forgets_what_was_queued)
{
    expect(LAPSE_OK, lapse_thread_adopt(NULL, NULL, NULL));
    expect(LAPSE_OK, lapse_start(LAPSE_MODE_CPU));
    builtin();
    lapse_clear(LAPSE_STORE_TIME);
    spin(WORK_MS);
    expect(LAPSE_OK, lapse_stop());
    ck_assert_double_eq(milliseconds_in("* builtin *"), 0);
    ck_assert_double_eq_tol(milliseconds_in("*"), WORK_MS, CLOCK_SLACK_MS);
}
END_TEST

void add_adoption_tests(TCase *tests)
{
    tcase_add_test(tests, frames_join_the_stacks_taken_before_them);
    tcase_add_test(tests, a_thread_that_ends_leaves_its_samples_unless_it_is_left_out);
    tcase_add_test(tests, clearing_forgets_what_was_queued);
}
