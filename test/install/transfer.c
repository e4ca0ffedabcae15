/* Samples that go from one process to another, here by way of the same one. */
#include "test/install/support.h"

#include <stdlib.h>

enum { DAMAGES = 2000 };

static const char STACK[] = " * export_some hosted:3 spin *";
static char *bytes;
static size_t size;

/* Returns the milliseconds that have STACK. */
OWN_FRAME double export_some(void)
{
    lapse_thread *thread = NULL;
    lapse_frame frame;
    expect(LAPSE_OK, lapse_thread_attach("sender", &thread));
    lapse_frame_push(thread, &frame, function_named("hosted"), 3);
    expect(LAPSE_OK, lapse_start(LAPSE_MODE_CPU));
    spin(100);
    expect(LAPSE_OK, lapse_stop());
    lapse_frame_pop(thread, &frame);
    double milliseconds = milliseconds_in(STACK);
    expect(LAPSE_OK, lapse_samples_export(&bytes, &size));
    return milliseconds;
}

START_TEST(each_sender_has_its_own_threads_and_the_same_stacks)
{
    const double sent = export_some();
    ck_assert_double_gt(sent, 0);
    ck_assert_double_eq(milliseconds_in("*"), 0);
    for (uint64_t i = 0; i < 3; i++)
        expect(LAPSE_OK, lapse_samples_import(i / 2, bytes, size));
    ck_assert_double_eq(milliseconds_in(STACK), 3 * sent);
    lapse_snapshot *snapshot = NULL;
    expect(LAPSE_OK, lapse_snapshot_take(LAPSE_STORE_TIME, &snapshot));
    ck_assert_uint_eq(snapshot->thread_count, 3);
    ck_assert_str_eq(snapshot->threads[2].name, "sender");
    lapse_snapshot_free(snapshot);
    free(bytes);
}
END_TEST

static uint64_t stored_weight(void)
{
    lapse_stats stats;
    lapse_stats_get(LAPSE_STORE_TIME, &stats);
    return stats.weight;
}

START_TEST(damaged_bytes_are_taken_whole_or_not_at_all)
{
    uint64_t seed = 8;
    export_some();
    for (size_t length = 0; length < size; length++)
        require(lapse_samples_import(1, bytes, length) == LAPSE_ERROR_FORMAT && stored_weight() == 0);
    for (int i = 0; i < DAMAGES; i++) {
        char *place = bytes + random_below(&seed, size), kept = *place;
        *place = (char)random_below(&seed, 256);
        lapse_status status = lapse_samples_import(1, bytes, size);
        require(status == LAPSE_OK || (status == LAPSE_ERROR_FORMAT && stored_weight() == 0));
        *place = kept;
        lapse_clear(LAPSE_STORE_TIME);
    }
    free(bytes);
}
END_TEST

void add_transfer_tests(TCase *tests)
{
    tcase_add_test(tests, each_sender_has_its_own_threads_and_the_same_stacks);
    tcase_add_test(tests, damaged_bytes_are_taken_whole_or_not_at_all);
}
