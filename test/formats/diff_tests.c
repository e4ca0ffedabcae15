/* Comparisons, against changes that are known. */
#include "test/formats/example.h"

#include <stdio.h>
#include <stdlib.h>

static lapse_profile *before;
static lapse_diff_result result;

/* What was made up so far becomes the earlier side. */
static void begin_after(void)
{
    before = made_up;
    made_up = NULL;
    made_up_end();
    made_up_start();
}

static const char *compare(double tolerance)
{
    lapse_diff_options options = {lapse_report_defaults(), tolerance, NULL};
    lapse_message problem;
    free(result.text);
    require(lapse_diff(before, made_up, &options, &result, &problem) == LAPSE_OK);
    lapse_profile_free(before);
    made_up_end();
    made_up_start();
    return result.text;
}

START_TEST(changes_are_charged_to_the_users_functions)
{
    add_ticks("main@a.jl:1 parse@a.jl:5 find@lib.jl:9", 1000);
    add_ticks("main@a.jl:2 steady@a.jl:7", 500);
    add_ticks("main@a.jl:2 dropped@a.jl:8", 300);
    begin_after();
    add_ticks("main@a.jl:11 parse@a.jl:15 copy@lib.jl:2", 2000);
    add_ticks("main@a.jl:12 steady@a.jl:17", 540);
    const char *text = compare(LAPSE_DEFAULT_TOLERANCE);
    assert_has(text, "1.80 s before, 2.54 s after. +740 ms (+41%), slower.");
    assert_has(text, " 1.00 s  2.00 s   +1.00 s +100%  ±319 ms  slower  parse     a.jl\n"
                     " 300 ms       0   -300 ms  gone  ±108 ms  faster  dropped   a.jl\n");
    assert_has(text, "+8%  ±175 ms          steady");
    ck_assert(result.marked_worse);
    ck_assert_double_eq_tol(result.growth, 740.0 / 1800, 1e-9);
}

START_TEST(one_heavy_sample_proves_little)
{
    add_ticks("steady@a.jl:1", 100);
    begin_after();
    add_ticks("steady@a.jl:1", 100);
    add_sample("late@a.jl:2", (lapse_sample){.weight = 80 * MILLISECOND, .time_ns = 1000 * MILLISECOND});
    assert_lacks(compare(0), "slower");
}

START_TEST(functions_match_across_checkouts_and_renamed_files)
{
    add_ticks("run@/old/x.jl:1", 100);
    add_ticks("run@/old/y.jl:1", 900);
    add_ticks("solve@/old/first.jl:1", 500);
    begin_after();
    add_ticks("run@/new/x.jl:1", 100);
    add_ticks("run@/new/y.jl:1", 900);
    add_ticks("solve@/new/second.jl:1", 500);
    const char *text = compare(0);
    assert_lacks(text, "gone");
    ck_assert(!result.marked_worse);
    ck_assert_uint_eq(count_lines(text), 8);
}

START_TEST(cpu_time_is_not_compared_with_wall_time)
{
    add_ticks("f@a.jl:1", 5);
    lapse_profile *wall = load_from("test/formats/saved/time-0.1.pb.gz");
    lapse_diff_options options = {.report = lapse_report_defaults()};
    lapse_message problem;
    ck_assert_int_eq(lapse_diff(made_up, wall, &options, &result, &problem), LAPSE_ERROR_ARGUMENT);
    assert_has(problem.text, "a profile of wall does not go with a profile of cpu");
    lapse_profile_free(wall);
}

enum { FUNCTIONS = 40, TRIALS = 200 };

/* About 2,000 independent samples, of which function n has a share that falls as 1/n. */
static void add_run(uint64_t *seed, uint64_t factor_of_fifth)
{
    for (uint64_t function = 1; function <= FUNCTIONS; function++) {
        uint64_t ticks = 0;
        for (uint64_t chance = (function == 5 ? factor_of_fifth : 1) * 10000 / function; chance > 0; chance--)
            ticks += random_below(seed, 20) == 0;
        char stack[32];
        snprintf(stack, sizeof stack, "f%d@a.jl:1", (int)function);
        add_ticks(stack, ticks);
    }
}

static int count_alarms(uint64_t factor_of_fifth)
{
    uint64_t seed = 1;
    int alarms = 0;
    for (int i = 0; i < TRIALS; i++) {
        add_run(&seed, 1);
        begin_after();
        add_run(&seed, factor_of_fifth);
        compare(0);
        alarms += result.marked_worse;
    }
    return alarms;
}

START_TEST(sampling_noise_alone_is_rarely_marked)
{
    ck_assert_int_le(count_alarms(1), TRIALS / 100);
}

START_TEST(a_doubled_function_with_a_twentieth_of_the_time_is_marked)
{
    ck_assert_int_ge(count_alarms(2), TRIALS * 95 / 100);
}

void add_diff_tests(Suite *suite)
{
    TCase *tests = files_case(suite, "diff");
    tcase_add_test(tests, changes_are_charged_to_the_users_functions);
    tcase_add_test(tests, one_heavy_sample_proves_little);
    tcase_add_test(tests, functions_match_across_checkouts_and_renamed_files);
    tcase_add_test(tests, cpu_time_is_not_compared_with_wall_time);
    tcase_add_test(tests, sampling_noise_alone_is_rarely_marked);
    tcase_add_test(tests, a_doubled_function_with_a_twentieth_of_the_time_is_marked);
}
