/* What is saved comes back, and what is merged adds up. */
#include "stdlib-profile/lapse_profile_private.h"
#include "test/formats/example.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    void (*build)(void);
    const char *path;
} SAVED[] = {{example_of_time, "test/formats/saved/time-0.1.pb.gz"},
             {example_of_allocations, "test/formats/saved/allocations-0.1.pb.gz"}};

static void assert_loads_as_made_up(const char *path)
{
    lapse_profile *loaded = load_from(path);
    assert_same_reports(made_up, loaded);
    ck_assert_uint_eq(loaded->samples.count, made_up->samples.count);
    ck_assert_uint_eq(loaded->start_unix_ns, made_up->start_unix_ns);
    uint64_t difference = 0;
    for (size_t i = 0; i < loaded->samples.count; i++)
        difference += loaded->samples.items[i].time_ns * loaded->samples.items[i].weight -
                      made_up->samples.items[i].time_ns * made_up->samples.items[i].weight;
    ck_assert_uint_eq(difference, 0);
    lapse_profile_free(loaded);
}

START_TEST(the_files_of_earlier_releases_still_open)
{
    SAVED[_i].build();
    assert_loads_as_made_up(SAVED[_i].path);
}

START_TEST(an_example_comes_back)
{
    SAVED[_i].build();
    assert_loads_as_made_up(save_as("example.pb.gz"));
}

START_TEST(an_empty_profile_comes_back)
{
    assert_loads_as_made_up(save_as("empty.pb.gz"));
}

static void add_random_sample(uint64_t *seed)
{
    static const char *const FILES[] = {"a.jl", "b.jl", "lib.jl", "x.c"};
    char stack[512] = "";
    size_t used = 0;
    for (uint64_t depth = random_below(seed, 9); depth > 0; depth--)
        used += (size_t)snprintf(stack + used, sizeof stack - used, "%sf%d@%s:%d",
                                 used == 0               ? ""
                                 : random_below(seed, 4) ? " "
                                                         : "+",
                                 (int)random_below(seed, 5), FILES[random_below(seed, 4)],
                                 (int)random_below(seed, 3));
    lapse_sample sample = {.thread = 1 + (uint32_t)random_below(seed, 3)};
    sample.task = UINT64_MAX - random_below(seed, 2);
    sample.time_ns = random_below(seed, 8) ? random_below(seed, UINT64_C(1) << 60) : 0;
    sample.weight = (1 + random_below(seed, 5)) * MILLISECOND;
    sample.state = (uint8_t)random_below(seed, STATE_WAITING + 1);
    sample.activity = (uint8_t)random_below(seed, LAPSE_ACTIVITY_COUNT);
    add_sample(stack, sample);
}

START_TEST(a_random_profile_comes_back)
{
    uint64_t seed = (uint64_t)_i;
    for (uint64_t count = random_below(&seed, 600); count > 0; count--)
        add_random_sample(&seed);
    assert_loads_as_made_up(save_as("random.pprof"));
}

START_TEST(merged_parts_equal_the_whole)
{
    lapse_profile *sum = NULL;
    lapse_message problem;
    uint64_t seed = 7;
    for (int part = 0; part < 4; part++) {
        for (int i = 0; i < 100; i++)
            add_random_sample(&seed);
        ck_assert_int_eq(lapse_profile_load(save_as("part.pb.gz"), NULL, &sum, &problem), LAPSE_OK);
        made_up_end();
        made_up_start();
    }
    seed = 7;
    for (int i = 0; i < 400; i++)
        add_random_sample(&seed);
    char *whole = strdup(report_with("groupby=thread,task C=true"));
    lapse_profile_free(made_up);
    made_up = sum;
    ck_assert(strcmp(report_with("groupby=thread,task C=true"), whole) == 0);
    free(whole);
}

START_TEST(merged_runs_keep_their_own_lock_holders)
{
    example_of_time();
    lapse_profile *again = load_from(SAVED[0].path);
    lapse_message problem;
    ck_assert_int_eq(lapse_profile_merge(made_up, again, &problem), LAPSE_OK);
    const char *text = report_with("format=summary");
    assert_has(text, "1.00 s  price         sleep in price (shop.jl:4)");
    assert_has(text, "4.00 s of wall-clock time on all tasks in 2.00 s");
    assert_has(text, "120 did not reach their root");
    ck_assert_uint_eq(made_up->merged_until_ns, 7000 * MILLISECOND);
    lapse_profile_free(again);
}

START_TEST(only_parts_of_one_run_share_their_processes)
{
    static const uint64_t RUNS[] = {5, 5, 6};
    lapse_profile *sum = NULL;
    lapse_message problem;
    add_sample("f@a.c:1", (lapse_sample){.weight = MILLISECOND, .process = 1});
    profile_set_names(made_up, &made_up->processes, &(lapse_name){1, "7 server"}, 1);
    for (size_t i = 0; i < sizeof RUNS / sizeof *RUNS; i++) {
        made_up->run = RUNS[i];
        ck_assert_int_eq(lapse_profile_load(save_as("part.pb.gz"), NULL, &sum, &problem), LAPSE_OK);
    }
    lapse_profile_free(made_up);
    made_up = sum;
    assert_has(report_with("groupby=process"),
               "Process 7 server Total snapshots: 2\n2╎2 a.c:1  f\n\nProcess 7 server Total snapshots: 1\n");
}

START_TEST(two_texts_of_one_file_are_not_quoted)
{
    add_sample("price@shop.jl:1", (lapse_sample){.weight = MILLISECOND, .mode = LAPSE_MODE_WALL});
    add_source("shop.jl", "another text");
    lapse_message problem;
    ck_assert_int_eq(lapse_profile_load(SAVED[0].path, NULL, &made_up, &problem), LAPSE_OK);
    assert_lacks(report_with("format=source mincount=1"), "another text");
    assert_lacks(report_with("format=source mincount=1"), "sleep(0.01)");
}

START_TEST(time_and_memory_are_not_merged)
{
    add_ticks("f@a.jl:1", 3);
    lapse_message problem;
    ck_assert_int_eq(lapse_profile_load(SAVED[1].path, NULL, &made_up, &problem), LAPSE_ERROR_ARGUMENT);
    assert_has(problem.text, "allocations-0.1.pb.gz cannot be added: a profile of memory does not go with");
    assert_has(report_with(""), "Total snapshots: 3.");
}

START_TEST(cpu_and_wall_clock_time_add_up_only_within_a_run)
{
    add_ticks("f@a.jl:1", 3);
    lapse_message problem;
    lapse_profile *wall = load_from(SAVED[0].path);
    ck_assert_int_eq(lapse_profile_merge(made_up, wall, &problem), LAPSE_ERROR_ARGUMENT);
    assert_has(problem.text, "a profile of wall does not go with a profile of cpu");
    made_up->measure = "delay";
    ck_assert_int_eq(lapse_profile_merge(wall, made_up, &problem), LAPSE_ERROR_ARGUMENT);
    assert_has(problem.text, "a profile of delay does not go with a profile of wall");
    made_up->measure = NULL;
    ck_assert_int_eq(lapse_profile_extend(made_up, wall, &problem), LAPSE_OK);
    assert_has(report_with(""), "Total snapshots: 2003.");
    lapse_profile_free(wall);
}

START_TEST(collapsed_stacks_keep_names_apart_and_add_up)
{
    example_of_time();
    size_t size = 0;
    const char *path = save_as("example.folded"), *text = contents_of(path, &size);
    assert_has(text, "main (shop.jl:7);walk (shop.jl:6);walk (shop.jl:6);walk (shop.jl:6);price (shop.jl:3);"
                     "sum (@Base/libreduce.jl:40) 400\n");
    assert_has(text, "\nserve (shop.jl:7);price (shop.jl:2);[lock wait] 500\n");
    assert_has(text, "\nb\\x3b\"quoted\"\\&amp\\x3b (evil.jl:2) 100\n");
    assert_has(text, "\nc\\x1b[31m\\x0a\\xff日本 (evil.jl:3);f(x,Int) (evil.jl:4) 200\n");
    lapse_profile_free(made_up);
    made_up = load_from(path);
    assert_has(report_with("format=flat"), "200       200 evil.jl               4 f\n");
    assert_has(report_with("format=flat"), "Total snapshots: 2000.");
}

START_TEST(collapsed_stacks_of_many_pieces_come_back)
{
    for (unsigned i = 1; i <= 20000; i++) {
        char stack[64];
        snprintf(stack, sizeof stack, "main@a.jl:%u work@a.jl:%u", 1 + i % 100, 1 + i / 100);
        add_ticks(stack, 1 + i % 3);
    }
    char *tree = strdup(report_with(""));
    const char *path = save_as("large.folded");
    lapse_profile_free(made_up);
    made_up = load_from(path);
    ck_assert(strcmp(report_with(""), tree) == 0);
    free(tree);
}

START_TEST(a_name_does_not_pass_for_a_second_count)
{
    const uint64_t word = 1;
    ck_assert_int_eq(lapse_profile_define(made_up, word, &(lapse_source_frame){.function = "step 2"}, 1),
                     LAPSE_OK);
    ck_assert_int_eq(lapse_profile_add_sample(made_up, &(lapse_sample){.weight = MILLISECOND}, &word, 1),
                     LAPSE_OK);
    size_t size = 0;
    assert_has(contents_of(save_as("step.folded"), &size), "step\\x202 1\n");
}

static size_t scratch_entries(void)
{
    size_t count = 0;
    DIR *directory = opendir(scratch_path(""));
    require(directory);
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

START_TEST(a_failed_save_leaves_the_old_file_and_nothing_else)
{
    example_of_time();
    scratch_file("kept.html", "old", 3);
    size_t entries = scratch_entries(), size = 0;
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max});
    const lapse_report_options options = lapse_report_defaults();
    lapse_message problem;
    lapse_status status = lapse_profile_save(made_up, scratch_path("kept.html"), &options, &problem);
    setrlimit(RLIMIT_FSIZE, &limit);
    ck_assert_int_eq(status, LAPSE_ERROR_SYSTEM);
    assert_has(problem.text, "kept.html cannot be written: File too large");
    ck_assert_str_eq(contents_of(scratch_path("kept.html"), &size), "old");
    ck_assert_uint_eq(scratch_entries(), entries);
}

START_TEST(a_save_keeps_a_link_and_a_private_mode)
{
    add_ticks("f@a.jl:1", 3);
    ck_assert_int_eq(chmod(scratch_file("target", "old", 3), 0600), 0);
    ck_assert_int_eq(symlink("target", scratch_path("link.folded")), 0);
    save_as("link.folded");
    size_t size = 0;
    struct stat status;
    ck_assert_str_eq(contents_of(scratch_path("target"), &size), "f (a.jl:1) 3\n");
    ck_assert(stat(scratch_path("target"), &status) == 0 && (status.st_mode & 0777) == 0600);
}

START_TEST(a_save_follows_links_to_a_file_that_is_not_there_yet)
{
    add_ticks("f@a.jl:1", 3);
    ck_assert_int_eq(symlink("future", scratch_path("between")), 0);
    ck_assert_int_eq(symlink("between", scratch_path("latest.folded")), 0);
    save_as("latest.folded");
    size_t size = 0;
    ck_assert_str_eq(contents_of(scratch_path("future"), &size), "f (a.jl:1) 3\n");
}

void add_round_trip_tests(Suite *suite)
{
    TCase *tests = files_case(suite, "round-trip");
    tcase_add_loop_test(tests, the_files_of_earlier_releases_still_open, 0, 2);
    tcase_add_loop_test(tests, an_example_comes_back, 0, 2);
    tcase_add_test(tests, an_empty_profile_comes_back);
    tcase_add_loop_test(tests, a_random_profile_comes_back, 1, (int)short_or_long(13, 500));
    tcase_add_test(tests, merged_parts_equal_the_whole);
    tcase_add_test(tests, merged_runs_keep_their_own_lock_holders);
    tcase_add_test(tests, only_parts_of_one_run_share_their_processes);
    tcase_add_test(tests, two_texts_of_one_file_are_not_quoted);
    tcase_add_test(tests, time_and_memory_are_not_merged);
    tcase_add_test(tests, cpu_and_wall_clock_time_add_up_only_within_a_run);
    tcase_add_test(tests, a_save_follows_links_to_a_file_that_is_not_there_yet);
    tcase_add_test(tests, collapsed_stacks_keep_names_apart_and_add_up);
    tcase_add_test(tests, collapsed_stacks_of_many_pieces_come_back);
    tcase_add_test(tests, a_name_does_not_pass_for_a_second_count);
    tcase_add_test(tests, a_failed_save_leaves_the_old_file_and_nothing_else);
    tcase_add_test(tests, a_save_keeps_a_link_and_a_private_mode);
}
