/* Options and raw records, good and bad. */
#include "stdlib-profile/lapse_profile_private.h"
#include "stdlib-profile/locations.h"
#include "test/profile/made_up.h"
#include "test/profile/suites.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static const struct {
    const char *name, *value, *complaint;
} REFUSED[] = {
    {"fromat", "flat", "no option `fromat`; its options are format, C, combine"},
    {"fromat", "flat", "width, color"},
    {"format", "", "one of tree, flat, summary, source, callers"},
    {"recur", "fla", "one of off, flat, flatc"},
    {"C", "1", "one of false, true"},
    {"maxdepth", "-1", "a whole number"},
    {"mincount", "99999999999999999999", "a whole number"},
    {"noisefloor", "nan", "a number, 0 or more"},
    {"threads", "5-3", "ids, ranges and name patterns"},
};

START_TEST(a_bad_option_is_told_what_is_valid)
{
    lapse_report_options options = lapse_report_defaults();
    lapse_message problem;
    ck_assert_int_eq(lapse_report_option_set(&options, REFUSED[_i].name, REFUSED[_i].value, &problem),
                     LAPSE_ERROR_ARGUMENT);
    assert_has(problem.text, REFUSED[_i].complaint);
}

START_TEST(units_must_suit_the_profile)
{
    lapse_report_options options = {.units = LAPSE_UNITS_BYTES};
    lapse_message problem;
    ck_assert_int_eq(lapse_report_check(LAPSE_STORE_ALLOCATIONS, &options, &problem), LAPSE_OK);
    char *text = NULL;
    size_t size = 0;
    ck_assert_int_eq(lapse_report(made_up, &options, &text, &size, &problem), LAPSE_ERROR_ARGUMENT);
    assert_has(problem.text, "samples, percent, seconds");
}

START_TEST(records_are_read_in_both_layouts)
{
    const lapse_source_frame frame = {"f", "a.jl", 1, .from_c = false};
    uint64_t words[] = {5,   0, UINT64_MAX, 2, 9,      100, 2, 0, 0, /**/ 1, 1,
                        100, 1, 0,          0, /**/ 5, 1,   1, 1, 1, 0,      0};
    const uint64_t stripped[] = {5, UINT64_MAX, 0, 0, 5, 0};
    ck_assert_int_eq(lapse_profile_define(made_up, 5, &frame, 1), LAPSE_OK);
    ck_assert_int_eq(lapse_profile_add_words(made_up, words, LENGTH(words)), LAPSE_OK);
    assert_has(
        report_with("threads=2"),
        " ╎1 [unknown stackframe]\n ╎ 1 a.jl:1  f\n1╎  1 [waiting]\nTotal snapshots: 1, chosen from 3");

    ck_assert_uint_eq(lapse_words_strip_meta(words, LENGTH(words)), LENGTH(stripped));
    ck_assert_mem_eq(words, stripped, sizeof stripped);
    ck_assert_int_eq(lapse_profile_add_words(made_up, stripped, LENGTH(stripped)), LAPSE_OK);
    assert_has(report_with(""), "Total snapshots: 6.");
    ck_assert_int_eq(lapse_profile_add_words(made_up, stripped, 2), LAPSE_ERROR_FORMAT);
    ck_assert_uint_eq(made_up->samples.count, 6);
}

START_TEST(records_say_that_their_stack_was_cut)
{
    const uint64_t words[] = {5, CUT_WORD, 0, /**/ CUT_WORD, 0};
    ck_assert_int_eq(
        lapse_profile_define(made_up, 5, &(lapse_source_frame){"f", "a.jl", 1, .from_c = false}, 1),
        LAPSE_OK);
    ck_assert_int_eq(lapse_profile_add_words(made_up, words, LENGTH(words)), LAPSE_OK);
    assert_has(report_with(""), "1 [stack cut short]\n1╎ 1 a.jl:1  f\n");
    assert_has(report_with(""), "1╎1 [no stack]\n");
    assert_lacks(report_with("format=flat"), "cut short");
    lapse_source_frame frame;
    ck_assert_uint_eq(lapse_lookup(CUT_WORD, &frame, 1), 1);
    ck_assert_str_eq(frame.function, "[stack cut short]");
    ck_assert_uint_eq(lapse_lookup(NO_STACK_WORD, &frame, 1), 1);
    ck_assert_str_eq(frame.function, "[no stack]");
}

/* Every array of up to nine words from {0, 1, 7}, at the end of its buffer for a sanitizer to watch. */
START_TEST(any_short_array_is_read_or_refused)
{
    for (unsigned code = 1; code < 2 * 19683; code++) {
        uint64_t words[10];
        size_t count = 0;
        for (unsigned rest = code; rest > 2; rest /= 3)
            words[LENGTH(words) - ++count] = (uint64_t[]){0, 1, 7}[rest % 3];
        uint64_t *start = words + LENGTH(words) - count;
        size_t before = made_up->samples.count, zeros = 0;
        if (lapse_profile_add_words(made_up, start, count) != LAPSE_OK)
            continue;
        for (size_t i = lapse_words_strip_meta(start, count); i-- > 0;)
            zeros += start[i] == 0;
        ck_assert_uint_eq(made_up->samples.count - before, zeros);
    }
}

void add_input_tests(Suite *suite)
{
    TCase *tests = made_up_case(suite, "input");
    tcase_add_loop_test(tests, a_bad_option_is_told_what_is_valid, 0, LENGTH(REFUSED));
    tcase_add_test(tests, units_must_suit_the_profile);
    tcase_add_test(tests, records_are_read_in_both_layouts);
    tcase_add_test(tests, records_say_that_their_stack_was_cut);
    tcase_add_test(tests, any_short_array_is_read_or_refused);
}
