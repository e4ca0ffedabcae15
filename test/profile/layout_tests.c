/* The tree, flat and callers reports. test_synthetic.py compares the first two with Julia's. */
#include "test/profile/made_up.h"
#include "test/profile/suites.h"

#include <stdlib.h>
#include <string.h>

static void add_recursion(size_t depth)
{
    static const char STEP[] = " f@a.jl:3";
    char *stack = calloc(depth + 2, sizeof STEP), *end = stpcpy(stack, "m@a.jl:9");
    for (size_t i = 0; i < depth; i++)
        end = stpcpy(end, STEP);
    add_ticks(stack, 1);
    free(stack);
}

START_TEST(deep_rows_count_the_indent_that_does_not_fit)
{
    add_recursion(70);
    const char *text = report_with("width=60");
    assert_has(text, "\n ╎     1 a.jl:3  f\n ╎    ╎ 1 a.jl:3  f\n");
    assert_has(
        text, "\n ╎    ╎    ╎    ╎    ╎    ╎     1 a.jl:3  f\n ╎    ╎    ╎    ╎    ╎    ╎  +1 1 a.jl:3  f\n");
    assert_has(text, "\n1╎    ╎    ╎    ╎    ╎    ╎ +40 1 a.jl:3  f\n");
}

START_TEST(a_stack_of_50000_frames_prints_in_linear_space)
{
    add_recursion(50000);
    const char *text = report_with("");
    ck_assert_uint_eq(count_lines(text), 50004);
    ck_assert_uint_lt(strlen(text), 6000000);
    assert_has(report_with("recur=flat showdepth=true"),
               "1╎ 1 a.jl:3  f  (depth 50000.0, at most 50000)\nTotal");
    assert_has(report_with("format=callers recur=flat"), "1╎1 a.jl:3  f\n ╎ 1 a.jl:9  m\nTotal");
}

START_TEST(folding_by_function_joins_mutual_recursion)
{
    add_ticks("m@a.jl:9 even@a.jl:1 odd@a.jl:4 even@a.jl:2 odd@a.jl:5", 3);
    add_ticks("m@a.jl:8 even@a.jl:1+even@a.jl:2 odd@a.jl:4 even@a.jl:1 odd@a.jl:4 even@a.jl:1", 1);
    assert_has(report_with("combine=function recur=flat showdepth=true"),
               " ╎4 a.jl  m\n"
               "1╎ 4 a.jl  even  (depth 2.5, at most 4)\n"
               "3╎  4 a.jl  odd  (depth 2.0, at most 2)\nTotal");
}

START_TEST(the_inverted_tree_starts_with_the_heaviest_leaf)
{
    add_ticks("m@a.jl:9 f@a.jl:1+z@a.jl:5", 3);
    add_ticks("m@a.jl:9 g@a.jl:2 z@a.jl:5", 4);
    add_ticks("m@a.jl:9 f@a.jl:1", 2);
    assert_has(report_with("format=callers"),
               "7╎7 a.jl:5  z\n ╎ 4 a.jl:2  g\n ╎  4 a.jl:9  m\n ╎ 3 a.jl:1  f\n"
               " ╎  3 a.jl:9  m\n2╎2 a.jl:1  f\n ╎ 2 a.jl:9  m\nTotal");
}

START_TEST(rows_sort_and_convert)
{
    add_ticks("a@a.jl:1 c@a.jl:3", 150);
    add_ticks("b@a.jl:2", 50);
    assert_has(report_with("sortedby=count"), " 50╎50  a.jl:2  b\n   ╎150 a.jl:1  a\n");
    assert_has(report_with("sortedby=overhead format=flat"),
               "   150         0 a.jl    1 a\n    50        50 a.jl    2 b\n");
    assert_has(report_with("units=percent"), "75.0%╎ 75.0% a.jl:3  c\n");
    assert_has(report_with("units=seconds"), "0.050s╎0.050s a.jl:2  b\n");
    assert_has(report_with("combine=false"), "a.jl:2  0x0000000000000003 b\n");
    assert_has(report_with("format=flat mincount=51"), "The options hide 1 row.");
}

START_TEST(activities_and_waits_hang_under_their_line)
{
    add_sample("f@a.jl:1 apply@vm.c:7",
               (lapse_sample){.weight = 2 * MILLISECOND, .activity = LAPSE_ACTIVITY_DISPATCH});
    add_sample("f@a.jl:1", (lapse_sample){.weight = MILLISECOND, .state = LAPSE_STATE_IO});
    assert_has(report_with(""), " ╎3 a.jl:1  f\n1╎ 1 [I/O wait]\n2╎ 2 [dispatch]\n");
    assert_has(report_with("C=true"), " ╎3 a.jl:1  f\n1╎ 1 [I/O wait]\n2╎ 2 vm.c:7  apply\nTotal");
    assert_has(report_with("activities=false"), "3╎3 a.jl:1  f\nTotal");
}

START_TEST(a_tree_starts_with_the_users_code)
{
    add_ticks("start@vm.c:1 launch@lib.jl:2 main@a.jl:3 map@lib.jl:4 f@a.jl:5", 2);
    add_ticks("start@vm.c:1 launch@lib.jl:2 parse@lib.jl:6", 1);
    assert_has(report_with(""), "=\n ╎1 @Base/lib.jl:2  launch\n1╎ 1 @Base/lib.jl:6  parse\n"
                                " ╎2 a.jl:3  main\n ╎ 2 @Base/lib.jl:4  map\n2╎  2 a.jl:5  f\n");
    assert_has(report_with("C=true"), "=\n ╎3 vm.c:1  start\n ╎ 3 @Base/lib.jl:2  launch\n");
}

START_TEST(an_interpreted_frame_stands_for_the_interpreters_own)
{
    made_up->recorded = true;
    add_ticks(
        "main@libvm.c:1 call@libvm.c:2 f@slow.jl:1 run@libvm.c:3 call@libvm.c:2 g@slow.jl:2 run@libvm.c:4 "
        "sort@libsort.c:5 call@libvm.c:2 h@slow.jl:3 run@libvm.c:6",
        1);
    assert_has(report_with("C=true"),
               "=\n ╎1 libvm.c:1  main\n ╎ 1 slow.jl:1  f\n ╎  1 slow.jl:2  g\n ╎   1 libvm.c:4  run\n"
               " ╎    1 libsort.c:5  sort\n ╎     1 slow.jl:3  h\n1╎    ╎ 1 libvm.c:6  run\n");
    assert_has(report_with("C=true combine=false"), " call\n");
}

START_TEST(threads_and_tasks_are_grouped_and_chosen)
{
    add_sample("f@a.jl:1", (lapse_sample){.weight = MILLISECOND, .thread = 2, .task = 7});
    add_sample("g@a.jl:2", (lapse_sample){.weight = 2 * MILLISECOND, .thread = 1, .task = 9});
    add_sample("h@a.jl:3", (lapse_sample){.weight = 4 * MILLISECOND, .thread = 2, .task = 9});
    profile_set_names(made_up, &made_up->threads, &(lapse_name){2, "worker"}, 1);
    profile_set_names(made_up, &made_up->tasks, &(lapse_name){7, "idle"}, 1);
    assert_has(report_with("groupby=thread"),
               "Thread 1 Total snapshots: 2\n2╎2 a.jl:2  g\n\nThread 2 (worker) Total snapshots: 5\n");
    assert_has(report_with("groupby=task,thread"), "f\n\nTask 9 Thread 1 Total snapshots: 2\n");
    assert_has(report_with("threads=work*"), "Total snapshots: 5, chosen from 7.");
    assert_has(report_with("threads=!idle"), "Total snapshots: 6,");
    assert_has(report_with("tasks=1-8"), "Total snapshots: 1,");
    assert_has(report_with("tasks=!idle,task:9 threads=2"), "Total snapshots: 4,");
}

START_TEST(processes_are_apart_from_tasks)
{
    add_sample("f@a.jl:1", (lapse_sample){.weight = MILLISECOND, .task = 7, .process = 1});
    add_sample("g@a.jl:2", (lapse_sample){.weight = 2 * MILLISECOND, .task = 9, .process = 1});
    add_sample("h@a.jl:3", (lapse_sample){.weight = 4 * MILLISECOND, .thread = 2, .task = 8, .process = 2});
    profile_set_names(made_up, &made_up->processes, (lapse_name[]){{1, "70 julia a.jl"}, {2, "71 worker"}},
                      2);
    assert_has(report_with("groupby=process"), "Process 70 julia a.jl Total snapshots: 3\n");
    assert_has(report_with("groupby=task"), "Task 9 Total snapshots: 2\n");
    assert_has(report_with("tasks=8"), "Total snapshots: 4,");
    assert_has(report_with("format=summary"), "4.00 ms   71  worker\n");
}

START_TEST(focus_and_ignore_take_whole_names)
{
    add_ticks("m@a.jl:9 take!@lib.jl:1 futex@os.c:2", 1);
    add_ticks("m@a.jl:9 take@a.jl:2", 2);
    add_ticks("m@a.jl:9 work@a.jl:3+map<a,b>@a.jl:4", 4);
    assert_has(report_with("focus=take"), "Total snapshots: 2,");
    assert_has(report_with("focus=take,map<a,b>"), "Total snapshots: 6,");
    assert_has(report_with("focus=m ignore=futex"), "Total snapshots: 6,");
    assert_has(report_with("focus=tak"), "none passes the options");
}

START_TEST(only_a_width_cuts_and_wide_characters_count_double)
{
    add_ticks("計算する関数@/a/long/directory/app.jl:1", 1);
    assert_has(report_with(""), "1╎1 /a/long/directory/app.jl:1  計算する関数\n");
    assert_has(report_with("width=36"), "1╎1 …irectory/app.jl:1  計算する関数\n");
    assert_has(report_with("width=25"), "1╎1 …ory/app.jl:1  計算…\n");
}

START_TEST(names_stay_text)
{
    add_ticks("a\033[31m\n\xc2\x9b\xff\xe2\x80\xa8@/x\033\\;.jl:1", 1);
    assert_has(report_with(""), "/x\\x1b\\;.jl:1  a\\x1b[31m\\x0a\\u009b\\xff\\u2028\n");
    assert_has(report_with("color=true"), "\033]8;;file:///x%1B%5C%3B.jl\033\\");
}

void add_layout_tests(Suite *suite)
{
    TCase *tests = made_up_case(suite, "layout");
    tcase_add_test(tests, deep_rows_count_the_indent_that_does_not_fit);
    tcase_add_test(tests, a_stack_of_50000_frames_prints_in_linear_space);
    tcase_add_test(tests, folding_by_function_joins_mutual_recursion);
    tcase_add_test(tests, the_inverted_tree_starts_with_the_heaviest_leaf);
    tcase_add_test(tests, rows_sort_and_convert);
    tcase_add_test(tests, activities_and_waits_hang_under_their_line);
    tcase_add_test(tests, a_tree_starts_with_the_users_code);
    tcase_add_test(tests, an_interpreted_frame_stands_for_the_interpreters_own);
    tcase_add_test(tests, threads_and_tasks_are_grouped_and_chosen);
    tcase_add_test(tests, processes_are_apart_from_tasks);
    tcase_add_test(tests, focus_and_ignore_take_whole_names);
    tcase_add_test(tests, only_a_width_cuts_and_wide_characters_count_double);
    tcase_add_test(tests, names_stay_text);
}
