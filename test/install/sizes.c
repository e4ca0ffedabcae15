/* Callers that were compiled against an older or a newer header, whose structs are smaller or larger. */
#include "test/install/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MILLISECOND = 1000000, GARBAGE = 0xa5, ALLOCATIONS = 3 };

#define NEWER(type)                                                                                          \
    struct {                                                                                                 \
        type known;                                                                                          \
        uint64_t added;                                                                                      \
    }

/* A struct of exactly this size on the heap, where a sanitizer sees any access past its end. */
static void *exact_copy(const void *whole, size_t size)
{
    void *copy = malloc(size);
    require(copy);
    return memcpy(copy, whole, size);
}

static void expect_untouched_from(size_t start, const void *bytes, size_t size)
{
    ck_assert_uint_lt(start, size);
    for (size_t i = start; i < size; i++)
        ck_assert_uint_eq(((const unsigned char *)bytes)[i], GARBAGE);
}

static void record_allocations(void)
{
    lapse_thread *thread = NULL;
    expect(LAPSE_OK, lapse_thread_attach("main", &thread));
    expect(LAPSE_OK, lapse_start(LAPSE_MODE_ALLOCATIONS));
    for (size_t i = 1; i <= ALLOCATIONS; i++)
        expect(LAPSE_OK, lapse_allocation_record(thread, "Box", 100 * i, 1));
    expect(LAPSE_OK, lapse_stop());
}

/* The sample is an older caller's, so its state is not read. */
static lapse_profile *profile_of(uint64_t milliseconds)
{
    lapse_profile *profile = NULL;
    const uint64_t word = 1;
    const lapse_sample sample = {.thread = 1, .weight = milliseconds * MILLISECOND, .state = GARBAGE};
    expect(LAPSE_OK, lapse_profile_create(LAPSE_STORE_TIME, MILLISECOND, &profile));
    expect(LAPSE_OK,
           lapse_profile_define(profile, word, &(lapse_source_frame){"work", "a.toy", .line = 1}, 1));
    expect(LAPSE_ERROR_ARGUMENT, lapse_profile_add_sample(profile, &sample, &word, 1));
    expect(LAPSE_OK,
           lapse_profile_add_sample_sized(profile, &sample, offsetof(lapse_sample, mode), &word, 1));
    return profile;
}

START_TEST(settings_of_another_size)
{
    const size_t older = offsetof(lapse_settings, threads);
    NEWER(lapse_settings) newer = {{UINT64_C(2) * MILLISECOND, 5000, true, "worker*"}, 7};
    expect(LAPSE_OK, lapse_settings_set_sized(&newer.known, sizeof newer));
    memset(&newer, GARBAGE, sizeof newer);
    expect(LAPSE_OK, lapse_settings_get_sized(&newer.known, sizeof newer));
    ck_assert_str_eq(newer.known.threads, "worker*");
    ck_assert_uint_eq(newer.added, 0);

    memset(&newer, GARBAGE, sizeof newer);
    expect(LAPSE_OK, lapse_settings_get_sized(&newer.known, older));
    expect_untouched_from(older, &newer, sizeof newer);
    expect(LAPSE_OK, lapse_settings_set_sized(&newer.known, older));
    lapse_settings now;
    expect(LAPSE_OK, lapse_settings_get(&now));
    ck_assert_uint_eq(now.interval_ns, UINT64_C(2) * MILLISECOND);
    ck_assert_ptr_null(now.threads);
}
END_TEST

START_TEST(stats_of_another_size)
{
    const size_t older = offsetof(lapse_stats, unsampled_cpu_ns);
    NEWER(lapse_stats) stats;
    record_allocations();
    memset(&stats, GARBAGE, sizeof stats);
    expect(LAPSE_OK, lapse_stats_get_sized(LAPSE_STORE_ALLOCATIONS, &stats.known, older));
    ck_assert_uint_eq(stats.known.weight, 600);
    expect_untouched_from(older, &stats, sizeof stats);
    expect(LAPSE_OK, lapse_stats_get_sized(LAPSE_STORE_ALLOCATIONS, &stats.known, sizeof stats));
    ck_assert_uint_eq(stats.known.weight, 600);
    ck_assert_uint_eq(stats.added, 0);
}
END_TEST

typedef struct {
    uint32_t stack, thread;
    uint64_t task, holder, time_ns, weight;
} older_sample;
typedef NEWER(lapse_sample) newer_sample;

#define SNAPSHOT_FIELDS(sample)                                                                              \
    uint64_t interval_ns;                                                                                    \
    const lapse_stack *stacks;                                                                               \
    size_t stack_count;                                                                                      \
    const sample *samples;                                                                                   \
    size_t sample_count

START_TEST(an_older_snapshot_has_the_callers_layout)
{
    struct {
        struct {
            uint64_t regions, elapsed_ns, weight;
        } stats;
        SNAPSHOT_FIELDS(older_sample);
    } *older = NULL;
    lapse_snapshot *taken = NULL;
    record_allocations();
    expect(LAPSE_OK, lapse_snapshot_drain_sized(LAPSE_STORE_ALLOCATIONS, &taken, sizeof *older,
                                                sizeof older->stats, sizeof(older_sample)));
    older = (void *)taken;
    ck_assert_uint_eq(older->stats.weight, 600);
    ck_assert_uint_eq(older->sample_count, ALLOCATIONS);
    for (size_t i = 0; i < ALLOCATIONS; i++) {
        ck_assert_uint_eq(older->samples[i].weight, 100 * (i + 1));
        ck_assert_uint_gt(older->stacks[older->samples[i].stack].length, 0);
    }
    lapse_snapshot_free(taken);
}
END_TEST

START_TEST(a_newer_snapshot_has_the_callers_layout)
{
    struct {
        NEWER(lapse_stats) stats;
        SNAPSHOT_FIELDS(newer_sample);
        const lapse_name *threads, *tasks;
        size_t thread_count, task_count;
        const lapse_name *processes;
        size_t process_count;
        uint64_t added;
    } *newer = NULL;
    lapse_snapshot *taken = NULL;
    record_allocations();
    expect(LAPSE_OK, lapse_snapshot_take_sized(LAPSE_STORE_ALLOCATIONS, &taken, sizeof *newer,
                                               sizeof newer->stats, sizeof(newer_sample)));
    newer = (void *)taken;
    ck_assert_uint_eq(newer->stats.known.weight, 600);
    ck_assert_uint_eq(newer->stats.added | newer->added, 0);
    ck_assert_str_eq(newer->threads[0].name, "main");
    ck_assert_uint_eq(newer->sample_count, ALLOCATIONS);
    for (size_t i = 0; i < ALLOCATIONS; i++) {
        ck_assert_uint_eq(newer->samples[i].known.weight, 100 * (i + 1));
        ck_assert_uint_eq(newer->samples[i].added, 0);
    }
    lapse_snapshot_free(taken);
}
END_TEST

/* Garbage in `source` is outside its enum, so a call that read it would fail. */
START_TEST(report_options_of_another_size)
{
    const size_t sizes[] = {offsetof(lapse_report_options, source), sizeof(NEWER(lapse_report_options))};
    const size_t size = sizes[_i];
    const bool is_older = size < sizeof(lapse_report_options);
    NEWER(lapse_report_options) options;
    lapse_message problem;
    memset(&options, GARBAGE, sizeof options);
    expect(LAPSE_OK, lapse_report_defaults_sized(&options.known, size));
    expect(LAPSE_OK, lapse_report_fit_sized(&options.known, size, -1));
    expect(LAPSE_OK, lapse_report_option_set_sized(&options.known, size, "format", "flat", &problem));
    expect(is_older ? LAPSE_ERROR_ARGUMENT : LAPSE_OK,
           lapse_report_option_set_sized(&options.known, size, "source", "false", &problem));
    if (is_older)
        expect_untouched_from(size, &options, sizeof options);
    else
        ck_assert_uint_eq(options.added, 0);

    lapse_profile *profile = profile_of(40);
    char *text = NULL, path[] = "/tmp/lapse-sizes-XXXXXX.folded";
    expect(LAPSE_OK, lapse_report_check_sized(LAPSE_STORE_TIME, &options.known, size, &problem));
    expect(LAPSE_OK, lapse_report_sized(profile, &options.known, size, &text, &(size_t){0}, &problem));
    ck_assert_ptr_nonnull(strstr(text, " 1 work\n"));
    require(close(mkstemps(path, sizeof ".folded" - 1)) == 0);
    expect(LAPSE_OK, lapse_profile_save_sized(profile, path, &options.known, size, &problem));
    unlink(path);
    free(text);
    lapse_profile_free(profile);
}
END_TEST

static bool is_marked_worse(const void *options, size_t size, size_t report_size)
{
    lapse_profile *before = profile_of(10000), *after = profile_of(15000);
    lapse_diff_options *exact = exact_copy(options, size);
    lapse_diff_result result;
    expect(LAPSE_OK,
           lapse_diff_sized(before, after, exact, size, report_size, &result, &(lapse_message){""}));
    free(result.text);
    free(exact);
    lapse_profile_free(before);
    lapse_profile_free(after);
    return result.marked_worse;
}

/* The time grows by half, so the verdict shows whether the tolerance was found. */
START_TEST(diff_options_of_another_size)
{
    const double tolerance = _i ? 0.9 : 0.1;
    const lapse_report_options report = lapse_report_defaults();
    struct {
        char report[offsetof(lapse_report_options, source)];
        double tolerance;
    } older = {.tolerance = tolerance};
    memcpy(older.report, &report, sizeof older.report);
    const struct {
        NEWER(lapse_report_options) report;
        double tolerance;
        const char *page;
        uint64_t added;
    } newer = {{report, UINT64_MAX}, tolerance, NULL, UINT64_MAX};
    ck_assert_int_eq(is_marked_worse(&older, sizeof older, sizeof older.report), tolerance < 0.5);
    ck_assert_int_eq(is_marked_worse(&newer, sizeof newer, sizeof newer.report), tolerance < 0.5);
}
END_TEST

void add_size_tests(TCase *tests)
{
    tcase_add_test(tests, settings_of_another_size);
    tcase_add_test(tests, stats_of_another_size);
    tcase_add_test(tests, an_older_snapshot_has_the_callers_layout);
    tcase_add_test(tests, a_newer_snapshot_has_the_callers_layout);
    tcase_add_loop_test(tests, report_options_of_another_size, 0, 2);
    tcase_add_loop_test(tests, diff_options_of_another_size, 0, 2);
}
