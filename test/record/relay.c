/* The memory between recorded processes and their recorder, without a clock. */
#include "runtime/api/lapse_recorder.h"
#include "runtime/recorder/inbox.h"
#include "runtime/recorder/recorded.h"
#include "test/support/check-main.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WRITERS = 4, RECORDS = 20000, LONGEST_BODY = 3000, DAMAGES = 3000, HELD_WRITERS = 100 };

static inbox box;
static uint64_t received[WRITERS];

static void open_box(void)
{
    ck_assert(inbox_open(&box));
    recorded_relay = box.shared;
}

static void become_writer(pid_t process)
{
    recorded_self.facts =
        (relay_thread){.process = process, .thread = gettid(), .in_our_pid_namespace = true};
}

/* Each is filled with the low byte of its place in the writer's order. */
static void *write_records(void *writer)
{
    uint64_t seed = (uintptr_t)writer + 1;
    become_writer((pid_t)(uintptr_t)writer);
    for (uint64_t sent = 0; sent < RECORDS;) {
        const size_t size = random_below(&seed, LONGEST_BODY) & -sizeof seed;
        draft next;
        void *body = draft_begin(&next, RELAY_STACK, sent, LONGEST_BODY);
        if (body) {
            memset(body, (int)sent++, size);
            draft_send(&next, size);
        }
    }
    return NULL;
}

static void check_record(void *total, const relay_record *record)
{
    require(record->cpu_ns == received[record->thread.process]++);
    for (size_t i = sizeof *record; i < record->size; i++)
        require(((const uint8_t *)record)[i] == (uint8_t)record->cpu_ns);
    ++*(uint64_t *)total;
}

START_TEST(records_arrive_once_whole_and_in_order)
{
    pthread_t writers[WRITERS];
    open_box();
    for (uintptr_t i = 0; i < WRITERS; i++)
        ck_assert_int_eq(pthread_create(&writers[i], NULL, write_records, (void *)i), 0);
    for (uint64_t total = 0; total < (uint64_t)WRITERS * RECORDS;)
        inbox_deliver(&box, check_record, &total);
    for (int i = 0; i < WRITERS; i++) {
        pthread_join(writers[i], NULL);
        ck_assert_uint_eq(received[i], RECORDS);
    }
    inbox_close(&box);
}
END_TEST

START_TEST(a_lane_is_taken_back_only_from_a_writer_that_has_died)
{
    draft living, other;
    uint64_t total = 0;
    open_box();
    become_writer(0);
    ck_assert_ptr_nonnull(draft_begin(&living, RELAY_CLOCKS, 0, 0));
    if (fork() == 0) {
        become_writer(0);
        while (draft_begin(&other, RELAY_CLOCKS, 0, 0))
            continue;
        _exit(0);
    }
    wait(NULL);
    ck_assert_ptr_null(draft_begin(&other, RELAY_CLOCKS, 1, 0));
    for (int i = 0; i < 2; i++)
        inbox_deliver(&box, check_record, &total);
    ck_assert_ptr_nonnull(draft_begin(&other, RELAY_CLOCKS, 1, 0));
    draft_send(&other, 0);
    draft_send(&living, 0);
    inbox_deliver(&box, check_record, &total);
    ck_assert_uint_eq(total, 2);
    inbox_close(&box);
}
END_TEST

START_TEST(writers_that_are_held_up_leave_lanes_for_others)
{
    draft held;
    open_box();
    become_writer(0);
    for (int i = 0; i < HELD_WRITERS; i++)
        ck_assert_ptr_nonnull(draft_begin(&held, RELAY_STACK, 0, LONGEST_BODY));
    inbox_close(&box);
}
END_TEST

START_TEST(an_overwritten_lane_leads_no_writer_astray)
{
    draft next;
    open_box();
    become_writer(0);
    for (size_t lane = 0; lane < RELAY_LANES; lane++)
        recorded_relay->lanes[lane].state = lane % 2 ? -sizeof(uint64_t) : 1;
    ck_assert_ptr_null(draft_begin(&next, RELAY_CLOCKS, 0, 0));
    inbox_close(&box);
}
END_TEST

SYSTEM_READS_FRAMES static void send_own_stack(uint64_t cpu_ns)
{
    draft sample;
    cpu_registers registers = {0};
    cpu_registers_here(&registers);
    const address_range copied = {registers.value[CPU_SP], recorded_self.facts.stack.high};
    relay_stack *body = draft_begin(&sample, RELAY_STACK, cpu_ns, sizeof *body + copied.high - copied.low);
    *body = (relay_stack){.registers = registers, .copied = copied};
    system_copy_frames(body->bytes, copied.low, copied.high - copied.low);
    draft_send(&sample, sizeof *body + copied.high - copied.low);
}

static void damage_lanes(uint64_t *seed)
{
    for (size_t lane = 0; lane < RELAY_LANES; lane++) {
        const size_t end = recorded_relay->lanes[lane].state;
        for (int i = 0; end && i < 4; i++)
            relay_lane(recorded_relay, lane)[random_below(seed, i ? end : sizeof(relay_record))] =
                (char)random_below(seed, 256);
    }
}

static lapse_stats stored(void)
{
    lapse_stats stats;
    lapse_stats_get(LAPSE_STORE_TIME, &stats);
    return stats;
}

START_TEST(a_program_that_overwrites_its_records_cannot_harm_the_recorder)
{
    lapse_recorder *recorder = NULL;
    uint64_t seed = 8;
    ck_assert_int_eq(lapse_recorder_open(LAPSE_MODE_CPU, &recorder), LAPSE_OK);
    recorded_relay = shmat((int)strtol(lapse_recorder_address(recorder), NULL, 10), NULL, 0);
    ck_assert(system_stack_range(&recorded_self.facts.stack));
    recorded_list_images(false);
    send_own_stack(5000000);
    lapse_recorder_collect(recorder);
    ck_assert_uint_eq(stored().weight, 5000000);
    ck_assert_uint_eq(stored().losses[LAPSE_LOSS_CUT], 0);
    for (uint64_t i = 0; i < DAMAGES; i++) {
        recorded_images_reset_in_child();
        recorded_list_images(false);
        send_own_stack(i * 1000000);
        damage_lanes(&seed);
        lapse_recorder_collect(recorder);
    }
    ck_assert_int_eq(lapse_recorder_close(recorder, 0), LAPSE_OK);
}
END_TEST

START_TEST(misuse_gets_a_named_error)
{
    lapse_recorder *recorder = NULL, *second = NULL;
    ck_assert_int_eq(lapse_recorder_open(LAPSE_MODE_CPU, NULL), LAPSE_ERROR_ARGUMENT);
    ck_assert_int_eq(lapse_recorder_open(LAPSE_MODE_ALLOCATIONS, &recorder), LAPSE_ERROR_ARGUMENT);
    ck_assert_int_eq(lapse_recorder_close(NULL, 0), LAPSE_ERROR_ARGUMENT);
    ck_assert_int_eq(lapse_recorded_join(NULL), LAPSE_ERROR_ARGUMENT);
    ck_assert_int_eq(lapse_recorded_join("nonsense"), LAPSE_ERROR_ARGUMENT);
    ck_assert_int_eq(lapse_recorded_add_thread(NULL), LAPSE_ERROR_STATE);
    ck_assert_int_eq(lapse_recorded_note(LAPSE_RECORDED_EXITING), LAPSE_ERROR_STATE);
    ck_assert_int_eq(lapse_recorder_open(LAPSE_MODE_CPU, &recorder), LAPSE_OK);
    ck_assert_int_eq(lapse_recorder_open(LAPSE_MODE_CPU, &second), LAPSE_ERROR_STATE);
    char *other_key = strdup(lapse_recorder_address(recorder));
    other_key[strlen(other_key) - 1] = '\0';
    ck_assert_int_eq(lapse_recorded_join(other_key), LAPSE_ERROR_STATE);
    free(other_key);
    ck_assert_int_eq(lapse_recorder_close(recorder, 0), LAPSE_ERROR_STATE);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("relay");
    TCase *tests = test_case(suite, "relay", NULL);
    tcase_add_test(tests, records_arrive_once_whole_and_in_order);
    tcase_add_test(tests, a_lane_is_taken_back_only_from_a_writer_that_has_died);
    tcase_add_test(tests, a_program_that_overwrites_its_records_cannot_harm_the_recorder);
    tcase_add_test(tests, writers_that_are_held_up_leave_lanes_for_others);
    tcase_add_test(tests, an_overwritten_lane_leads_no_writer_astray);
    tcase_add_test(tests, misuse_gets_a_named_error);
    return suite;
}
