/* The store and its budget, on made-up samples. */
#include "runtime/store/store.h"
#include "runtime/process/describe.h"
#include "test/sampler/profile.h"
#include "test/sampler/workload.h"
#include "test/support/check-main.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum { DEEPEST = 200 };

static store samples = STORE_EMPTY;

static void add(const lapse_entry *entries, uint32_t length, store_tally sample, uint64_t intervals)
{
    static uint64_t time_ns;
    sample.weight = intervals * MILLISECOND;
    sample.units = intervals;
    store_add(&samples, &sample, ++time_ns, &(lapse_stack){entries, length, LAPSE_END_ROOT});
}

/* Random frames under one marker. */
static void add_ragged(uint64_t *seed, uint32_t length, uint32_t line, store_tally sample)
{
    lapse_entry entries[DEEPEST];
    for (uint32_t i = 0; i < length; i++)
        entries[i] = (lapse_entry){0x1000 + random_below(seed, 4), 0, LAPSE_ENTRY_RETURN};
    entries[length - 1] = (lapse_entry){line, 1, LAPSE_ENTRY_MARKER};
    add(entries, length, sample, 1);
}

static lapse_snapshot *copy_samples(void)
{
    lapse_snapshot *profile = snapshot_of(&samples, MILLISECOND);
    require(profile);
    check_accounts(profile);
    return profile;
}

static uint32_t random_stack(uint64_t *seed, lapse_entry entries[8])
{
    static const uint64_t values[] = {0, UINT64_MAX, 1};
    uint32_t length = 1 + (uint32_t)random_below(seed, 8);
    for (uint32_t i = 0; i < length; i++)
        entries[i] = (lapse_entry){values[random_below(seed, 3)], 0, (uint32_t)random_below(seed, 3)};
    return length;
}

START_TEST(stacks_come_back_as_they_went_in)
{
    uint64_t seed = (uint64_t)_i;
    lapse_entry entries[8];
    for (uint32_t i = 0; i < 3000; i++)
        add(entries, random_stack(&seed, entries), (store_tally){.thread = i % 3, .task = i % 5}, 1 + i % 7);
    lapse_snapshot *profile = copy_samples();
    ck_assert_uint_eq(profile->sample_count, 3000);
    ck_assert_uint_lt(profile->stack_count, 3000);
    seed = (uint64_t)_i;
    for (uint32_t i = 0; i < 3000; i++) {
        const lapse_sample *sample = &profile->samples[i];
        const lapse_stack *stack = &profile->stacks[sample->stack];
        require(stack->length == random_stack(&seed, entries));
        require(memcmp(stack->entries, entries, stack->length * sizeof *entries) == 0);
        require(sample->thread == i % 3 && sample->task == i % 5 && sample->time_ns == i + 1);
        require(sample->weight == (1 + i % 7) * MILLISECOND);
    }
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(time_stamps_go_first)
{
    uint64_t seed = 1;
    samples.budget_words = 2000;
    for (int i = 0; i < 5000; i++)
        add_ragged(&seed, 3, 1, (store_tally){0});
    lapse_snapshot *profile = copy_samples();
    ck_assert_uint_eq(profile->stats.losses[LAPSE_LOSS_TIME_STAMP], 5000);
    ck_assert_uint_eq(profile->stats.losses[LAPSE_LOSS_MERGED], 0);
    ck_assert_uint_eq(profile->stack_count, 16);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(totals_are_exact_under_any_budget)
{
    static const size_t budgets[] = {0, 1, 7, 50, 51, 333, 1000, 4097, 30000};
    enum { FLOOR_BYTES = 1024 };
    uint64_t seed = (uint64_t)_i, sleeping = 0;
    samples.budget_words = budgets[_i];
    for (int i = 0; i < 4000; i++) {
        bool sleeps = random_below(&seed, 3) == 0;
        sleeping += sleeps;
        add_ragged(&seed, 1 + (uint32_t)random_below(&seed, 40), 1,
                   (store_tally){.state = sleeps, .task = random_below(&seed, 100), .thread = 1});
        require(store_bytes(&samples) <= budgets[_i] * 8 || store_bytes(&samples) < FLOOR_BYTES);
    }
    lapse_snapshot *profile = copy_samples();
    ck_assert_uint_eq(profile->stats.weight, 4000 * MILLISECOND);
    ck_assert_uint_eq(WEIGHT(profile, .states = IN_STATE(SLEEP)), sleeping * MILLISECOND);
    ck_assert_uint_gt(profile->stats.losses[LAPSE_LOSS_MERGED], 0);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(a_common_stack_outlives_the_rare_ones)
{
    const lapse_entry common[] = {
        {9, 1, LAPSE_ENTRY_MARKER}, {5, 0, LAPSE_ENTRY_RETURN}, {1, 1, LAPSE_ENTRY_MARKER}};
    uint64_t seed = 1;
    samples.budget_words = 20000;
    for (int i = 0; i < 20000; i++) {
        add_ragged(&seed, 30, 1, (store_tally){.thread = 1});
        if (i % 10 == 0)
            add(common, 3, (store_tally){.thread = 2}, 1);
    }
    lapse_snapshot *profile = copy_samples();
    ck_assert_uint_eq(WEIGHT(profile, .line = 9, .thread = 2), 2000 * MILLISECOND);
    ck_assert_uint_eq(WEIGHT(profile, .line = 1, .thread = 1), 20000 * MILLISECOND);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(countless_tasks_do_not_cost_the_stacks)
{
    uint64_t seed = 1;
    samples.budget_words = 20000;
    for (uint32_t task = 1; task <= 50000; task++)
        add_ragged(&seed, 2, 1 + task % 2, (store_tally){.thread = task, .task = task});
    lapse_snapshot *profile = copy_samples();
    ck_assert_uint_le(profile->stats.memory_bytes, 8 * samples.budget_words);
    ck_assert_uint_eq(WEIGHT(profile, .line = 2), 25000 * MILLISECOND);
    lapse_snapshot_free(profile);
}
END_TEST

/* The long form is an hour at 1 kHz. The process has done nothing else, so its peak is the store's. */
START_TEST(the_end_of_a_long_run_counts_as_much_as_its_start)
{
    uint64_t seed = 1, half = short_or_long(4000, 1800000);
    samples.budget_words = short_or_long(STORE_DEFAULT_BUDGET_WORDS / 20, STORE_DEFAULT_BUDGET_WORDS);
    for (uint64_t i = 0; i < 2 * half; i++) {
        add_ragged(&seed, DEEPEST, i < half ? 1 : 2, (store_tally){.thread = 1});
        require(store_bytes(&samples) / 8 <= samples.budget_words);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    ck_assert_uint_le(usage.ru_maxrss / 1024, short_or_long(UINT64_MAX, 64));
    lapse_snapshot *profile = copy_samples();
    ck_assert_uint_eq(WEIGHT(profile, .line = 1), half * MILLISECOND);
    ck_assert_uint_eq(WEIGHT(profile, .line = 2), half * MILLISECOND);
    lapse_snapshot_free(profile);
}
END_TEST

/* ---- A hundred times as many samples as fit ---- */

enum { LEAVES = 40, USERS = 5, THREADS = 4, DEEPEST_SHAPE = 600 };
enum { FIRST_LEAF = 0x1000, FIRST_INNER = 0x100000 };

/* Between the leaf and the user's line lie `depth` frames, drawn from `variety`. */
static const struct {
    uint32_t depth, variety;
} shapes[] = {{200, 2}, {DEEPEST_SHAPE, 30}, {40, 1000}, {100, 100000}};

/* Small numbers are much the likelier. */
static uint64_t skewed_below(uint64_t *seed, uint64_t limit)
{
    return random_below(seed, 1 + random_below(seed, 1 + random_below(seed, limit)));
}

typedef struct {
    double by_leaf[LEAVES], by_user[USERS], by_thread[THREADS];
} shares;

static void add_shares(shares *sums, const lapse_stack *stack, uint32_t thread, double share)
{
    const lapse_entry *user = stack->entries;
    while (user->kind != LAPSE_ENTRY_MARKER)
        user++;
    sums->by_leaf[(stack->entries[0].value - FIRST_LEAF) / 256] += share;
    sums->by_user[user->value] += share;
    sums->by_thread[thread - 1] += share;
}

static double largest_error(const double *measured, const double *truth, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(measured[i] - truth[i]));
    return largest;
}

/* The long form has the default budget. The short one has a twentieth of it, and is allowed twice the error.
 */
START_TEST(a_full_budget_keeps_each_functions_share)
{
    const uint32_t depth = shapes[_i].depth;
    const double points = 1.5 * (double)short_or_long(2, 1);
    uint64_t seed = (uint64_t)_i;
    lapse_entry entries[DEEPEST_SHAPE + 3];
    shares truth = {0}, measured = {0};
    samples.budget_words = short_or_long(STORE_DEFAULT_BUDGET_WORDS / 20, STORE_DEFAULT_BUDGET_WORDS);
    const uint64_t count = 100 * samples.budget_words / (2 * (uint64_t)depth);
    for (uint64_t i = 0; i < count; i++) {
        const uint32_t thread = 1 + (uint32_t)skewed_below(&seed, THREADS);
        const uint64_t leaf = i < count / 2 ? skewed_below(&seed, LEAVES) : random_below(&seed, LEAVES);
        entries[0] = (lapse_entry){FIRST_LEAF + 256 * leaf + random_below(&seed, 8), 0, LAPSE_ENTRY_PC};
        for (uint32_t j = 1; j <= depth; j++)
            entries[j] =
                (lapse_entry){FIRST_INNER + random_below(&seed, shapes[_i].variety), 0, LAPSE_ENTRY_RETURN};
        entries[depth + 1] = (lapse_entry){skewed_below(&seed, USERS), 1, LAPSE_ENTRY_MARKER};
        entries[depth + 2] = (lapse_entry){0, 2, LAPSE_ENTRY_MARKER};
        add(entries, depth + 3, (store_tally){.thread = thread}, 1);
        add_shares(&truth, &(lapse_stack){entries, depth + 3, LAPSE_END_ROOT}, thread, 100.0 / (double)count);
        require(store_bytes(&samples) / 8 <= samples.budget_words);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    ck_assert_uint_le(usage.ru_maxrss / 1024, short_or_long(UINT64_MAX, 64));
    lapse_snapshot *profile = copy_samples();
    for (const lapse_sample *one = profile->samples; one < profile->samples + profile->sample_count; one++)
        add_shares(&measured, &profile->stacks[one->stack], one->thread,
                   100.0 * (double)one->weight / (double)profile->stats.weight);
    ck_assert_uint_gt(profile->stats.losses[LAPSE_LOSS_MERGED], count / 2);
    ck_assert_double_lt(largest_error(measured.by_thread, truth.by_thread, THREADS), 1e-6);
    ck_assert_double_lt(largest_error(measured.by_leaf, truth.by_leaf, LEAVES), points);
    ck_assert_double_lt(largest_error(measured.by_user, truth.by_user, USERS), points);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(folding_keeps_every_frame_and_marks_each_gap)
{
    enum { LENGTH = 100 };
    lapse_entry entries[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++)
        entries[i] =
            (lapse_entry){i == 0 || i == 50 || i == LENGTH - 1 ? 100 + i : 1 + i % 2, 0, LAPSE_ENTRY_RETURN};
    samples.folds_recursion = true;
    add(entries, LENGTH, (store_tally){0}, 3);
    const uint64_t gap = LAPSE_GAP_OF_ANY_LENGTH, expected[] = {100, 2, 1, gap, 150, gap, 199};
    lapse_snapshot *profile = snapshot_of(&samples, MILLISECOND);
    ck_assert_uint_eq(profile->stacks[0].length, sizeof expected / sizeof *expected);
    for (uint32_t i = 0; i < profile->stacks[0].length; i++)
        ck_assert_uint_eq(profile->stacks[0].entries[i].value, expected[i]);
    ck_assert_uint_eq(profile->stats.losses[LAPSE_LOSS_MERGED], 3);
    lapse_snapshot_free(profile);
}
END_TEST

/* ---- Code and names ---- */

static bool is_remembered(lapse_code code)
{
    code_description description;
    bool found = code_acquire(code, &description);
    code_release(found ? code : 0);
    return found;
}

START_TEST(debug_data_lives_as_long_as_a_sample_refers_to_it)
{
    void *page = generated_page();
    lapse_code unused = generate_caller(page, 0);
    lapse_code_unregister(unused);
    ck_assert(!is_remembered(unused));

    lapse_code code = generate_caller(page, 1);
    add(&(lapse_entry){(uintptr_t)page, code, LAPSE_ENTRY_PC}, 1, (store_tally){0}, 1);
    lapse_code_unregister(code);
    lapse_code_unregister(code);
    ck_assert(code != unused && is_remembered(code) && code_at((uintptr_t)page) == 0);
    lapse_snapshot *profile = copy_samples();
    if (_i == 0) {
        store_clear(&samples);
    } else {
        samples.budget_words = 0;
        budget_enforce(&samples);
    }
    ck_assert(is_remembered(code));
    lapse_snapshot_free(profile);
    ck_assert(!is_remembered(code));
}
END_TEST

START_TEST(allocations_have_a_store_of_their_own)
{
    lapse_frame frame;
    attach_main();
    enter(&frame, 4);
    ck_assert_int_eq(lapse_allocation_record(self, "Pair", 16, 2.5), LAPSE_OK);
    ck_assert_int_eq(lapse_allocation_record(self, "Pair", 16, 0), LAPSE_ERROR_ARGUMENT);
    lapse_frame_pop(self, &frame);
    lapse_snapshot *profile;
    ck_assert_int_eq(lapse_snapshot_take(LAPSE_STORE_ALLOCATIONS, &profile), LAPSE_OK);
    ck_assert_uint_eq(WEIGHT(profile, .line = 4, .rooted = true), 40);
    ck_assert_uint_eq(WEIGHT(profile, .function = "lapse_allocation_record"), 0);
    ck_assert_str_eq(profile->samples[0].type, "Pair");
    ck_assert_double_eq(profile->samples[0].count, 2.5);
    ck_assert_uint_eq(time_stats().weight, 0);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(the_names_of_ended_tasks_last_only_as_long_as_their_samples)
{
    enum { LIVING = 1, SAMPLED = 2, TASKS = 100000 };
    attach_main();
    for (uint64_t task = LIVING; task <= TASKS; task++) {
        char name[32];
        snprintf(name, sizeof name, "job %" PRIu64, task);
        require(lapse_task_set_name(task, name) == LAPSE_OK);
        lapse_thread_set_task(self, task);
        if (task == SAMPLED)
            require(lapse_allocation_record(self, "Pair", 16, 1) == LAPSE_OK);
        if (task != LIVING)
            lapse_task_end(task);
    }
    lapse_snapshot *profile = take_profile();
    ck_assert_int_eq(lapse_task_set_name(LIVING, "renamed"), LAPSE_OK);
    ck_assert_uint_lt(profile->task_count, TASKS / 50);
    ck_assert_str_eq(profile->tasks[0].name, "job 1");
    ck_assert_str_eq(profile->tasks[1].name, "job 2");
    ck_assert_str_eq(profile->threads[0].name, "main");
    lapse_snapshot_free(profile);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sampler store");
    TCase *all = test_case(suite, "all", NULL);
    tcase_add_loop_test(all, stacks_come_back_as_they_went_in, 0, 4);
    tcase_add_test(all, time_stamps_go_first);
    tcase_add_loop_test(all, totals_are_exact_under_any_budget, 0, 9);
    tcase_add_test(all, a_common_stack_outlives_the_rare_ones);
    tcase_add_test(all, countless_tasks_do_not_cost_the_stacks);
    tcase_add_test(all, the_end_of_a_long_run_counts_as_much_as_its_start);
    tcase_add_loop_test(all, a_full_budget_keeps_each_functions_share, 0, sizeof shapes / sizeof *shapes);
    tcase_add_test(all, folding_keeps_every_frame_and_marks_each_gap);
    tcase_add_loop_test(all, debug_data_lives_as_long_as_a_sample_refers_to_it, 0, 2);
    tcase_add_test(all, allocations_have_a_store_of_their_own);
    tcase_add_test(all, the_names_of_ended_tasks_last_only_as_long_as_their_samples);
    return suite;
}
