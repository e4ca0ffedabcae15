/* What only the inside of the library shows about adopted threads. test/install has the tests of their
 * interface. */
#include "runtime/api/lapse_private.h"
#include "runtime/process/describe.h"
#include "runtime/support/lock.h"
#include "test/sampler/profile.h"
#include "test/sampler/workload.h"
#include "test/support/check-main.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int requests, requests_in_waits, requests_under_lock;

static void note_request(void *unused)
{
    (void)unused;
    requests++;
    if (!lapse_request_origin().is_waiting)
        return;
    requests_in_waits++;
    if (lock_take_or_give_up(LOCK_SAMPLER))
        lock_drop(LOCK_SAMPLER);
    else
        requests_under_lock++;
}

static void adopt(void)
{
    require(lapse_thread_adopt("host", note_request, NULL) == LAPSE_OK);
}

static void spin_until_requested(void)
{
    for (const int before = requests; requests < before + 5;)
        spin(MILLISECOND);
}

START_TEST(queued_stacks_keep_code_that_is_unregistered)
{
    caller_of_action *page = generated_page();
    const lapse_code code = generate_caller(page, 0);
    start(LAPSE_MODE_CPU);
    page(spin_until_requested);
    ck_assert_int_eq(lapse_code_unregister(code), LAPSE_OK);
    const lapse_code successor = generate_caller(page, 1);
    ck_assert_int_eq(lapse_frames_supply(NULL, 0), LAPSE_OK);
    stop();
    lapse_snapshot *profile = take_profile();
    code_description description;
    ck_assert_uint_gt(WEIGHT(profile, .code = code, .rooted = true), 0);
    ck_assert_uint_eq(WEIGHT(profile, .code = successor), 0);
    ck_assert(code_acquire(code, &description));
    code_release(code);
    lapse_snapshot_free(profile);
    lapse_clear(LAPSE_STORE_TIME);
    lapse_code_unregister(successor);
}
END_TEST

START_TEST(the_host_is_asked_for_a_waits_frames_with_no_lock_held)
{
    require(lapse_thread_request_in_waits() == LAPSE_OK);
    start(LAPSE_MODE_WALL);
    while (requests_in_waits < 3)
        doze(20 * MILLISECOND);
    stop();
    ck_assert_int_eq(requests_under_lock, 0);
}
END_TEST

/* Under the sanitizers, this finds a request that outlasts its thread's record. */
START_TEST(a_thread_may_be_released_while_it_is_asked)
{
    uint64_t seed = 1;
    set_interval(100 * MICROSECOND);
    start(LAPSE_MODE_WALL);
    while (requests_in_waits < (int)short_or_long(50, 20000)) {
        require(lapse_thread_request_in_waits() == LAPSE_OK);
        doze(random_below(&seed, 500 * MICROSECOND));
        require(lapse_thread_release() == LAPSE_OK);
        adopt();
    }
    stop();
    lapse_snapshot_free(take_profile());
}
END_TEST

static void spin_in_user_code(uint64_t duration_ns)
{
    for (const uint64_t end_ns = cpu_ns() + duration_ns; cpu_ns() < end_ns;)
        for (volatile int i = 0; i < 1000000; i++)
            continue;
}

START_TEST(time_with_signals_masked_does_not_go_to_the_place_that_unmasks_them)
{
    sigset_t all, before;
    sigfillset(&all);
    start(LAPSE_MODE_CPU);
    spin_in_user_code(100 * MILLISECOND);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    use_kernel(20 * MILLISECOND);
    spin_in_user_code(380 * MILLISECOND);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    spin_in_user_code(100 * MILLISECOND);
    stop();
    require_near(time_stats().losses[LAPSE_LOSS_NO_STACK] * MILLISECOND, 400 * MILLISECOND, 600 * MILLISECOND,
                 5);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sampler adopted threads");
    TCase *any = test_case(suite, "races", NULL), *exact = test_case(suite, "behaviour", "exact");
    tcase_add_checked_fixture(any, adopt, NULL);
    tcase_add_test(any, the_host_is_asked_for_a_waits_frames_with_no_lock_held);
    tcase_add_test(any, a_thread_may_be_released_while_it_is_asked);
    tcase_add_checked_fixture(exact, adopt, NULL);
    tcase_add_test(exact, queued_stacks_keep_code_that_is_unregistered);
    tcase_add_test(exact, time_with_signals_masked_does_not_go_to_the_place_that_unmasks_them);
    return suite;
}
