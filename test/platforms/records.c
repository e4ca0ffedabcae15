/* The parts of the macOS and Windows samplers that need neither system: the arm64 walk by frame records, on
 * made-up code and stacks, and the smoothing of a coarse clock. It is built for any CPU. */
#include "runtime/unwind/records.h"
#include "runtime/process/images.h"
#include "runtime/sampler/coarse-clock.h"
#include "runtime/unwind/rules.h"
#include "runtime/unwind/unwind.h"
#include "test/support/check-main.h"

#include <string.h>

enum { LEAF = 0, FRAMED = 4, WRAPPED = 14, STUB = 23, SWITCH = 26, CALLER = 30, ROOT = 33, CODE_WORDS = 36 };

/* Each instruction, and whether the function's record is linked before it runs. */
static const struct {
    uint32_t word;
    bool linked;
} listing[CODE_WORDS] = {
    [LEAF] = {0xb4000060, false}, /* cbz x0, +3 */
    {0xd1000400, false},          /* sub x0, x0, 1 */
    {0x17fffffe, false},          /* b -2 */
    {0xd65f03c0, false},          /* ret */

    [FRAMED] = {0xd503237f, false}, /* pacibsp */
    {0xd100c3ff, false},            /* sub sp, sp, 48 */
    {0xa9027bfd, false},            /* stp x29, x30, [sp, 32] */
    {0x910083fd, false},            /* add x29, sp, 32 */
    {0x97fffff8, true},             /* bl LEAF */
    {0xf1000400, true},             /* subs x0, x0, 1 */
    {0x54ffffc1, true},             /* b.ne -2 */
    {0xa9427bfd, true},             /* ldp x29, x30, [sp, 32] */
    {0x9100c3ff, false},            /* add sp, sp, 48 */
    {0xd65f0fff, false},            /* retab */

    /* Its prologue is on one path only, and it ends in a tail call. */
    [WRAPPED] = {0x36000060, false}, /* tbz w0, 0, +3 */
    {0xd2800000, false},             /* mov x0, 0 */
    {0xd65f03c0, false},             /* ret */
    {0xa9bf7bfd, false},             /* stp x29, x30, [sp, -16]! */
    {0x910003fd, false},             /* mov x29, sp */
    {0xd63f0020, true},              /* blr x1 */
    {0xd503201f, true},              /* nop */
    {0xa8c17bfd, true},              /* ldp x29, x30, [sp], 16 */
    {0x17ffffee, false},             /* b FRAMED */

    [STUB] = {0x90000010, false}, /* adrp x16, 0 */
    {0xf9400210, false},          /* ldr x16, [x16] */
    {0xd61f0200, false},          /* br x16 */

    /* As in the system's libraries. At the jump itself nothing tells it from a stub, so that is left out. */
    [SWITCH] = {0xb8b07a30, true}, /* ldrsw x16, [x17, x16, lsl 2] */
    {0x10000011, true},            /* adr x17, 0 */
    {0x8b100230, true},            /* add x16, x17, x16 */
    {0xd61f0200, true},            /* br x16 */

    [CALLER] = {0xd503201f, true}, /* nop */
    {0xd63f0020, true},            /* blr x1 */
    {0xd4200020, true},            /* brk 1 */

    [ROOT] = {0xd503201f, true}, /* nop */
    {0xd63f0020, true},          /* blr x1 */
    {0xd4200020, true},          /* brk 1 */
};

enum { CODE_START = 0x100000, STACK_WORDS = 64, OWN_RECORD = 24, CALLER_RECORD = 40, ROOT_RECORD = 60 };
#define SIGNATURE UINT64_C(0x3a5f800000000000)

static uintptr_t stack[STACK_WORDS];
static lapse_entry entries[8];

static uintptr_t address_of(size_t instruction)
{
    return CODE_START + instruction * sizeof(uint32_t);
}

/* ---- What the walker asks of the rest of the sampler ---- */

code_record **code_pages[CODE_PAGE_SIZE];

bool system_read(uintptr_t address, void *into, size_t size)
{
    size_t index = (address - CODE_START) / sizeof(uint32_t);
    bool mapped = index < CODE_WORDS && size == sizeof(uint32_t);
    if (mapped)
        memcpy(into, &listing[index].word, size);
    return mapped;
}

code_record *code_find(uintptr_t address)
{
    (void)address;
    return NULL;
}

uint64_t images_fingerprint(uintptr_t address)
{
    (void)address;
    return 0;
}

static bool read_rule(const profiled_process *process, uint64_t time_ns, uintptr_t address, unwind_rule *rule)
{
    (void)process, (void)time_ns;
    return rules_read(NULL, address, rule);
}

/* ---- Walks ---- */

/* ROOT has called CALLER, which has called the function at `instruction`. Return addresses are signed. */
static stack_walk stopped_at(size_t instruction)
{
    const uintptr_t to_caller = address_of(CALLER + 2) | SIGNATURE;
    memset(stack, 0, sizeof stack);
    stack[CALLER_RECORD + 1] = address_of(ROOT + 2) | SIGNATURE;
    stack[OWN_RECORD] = (uintptr_t)&stack[CALLER_RECORD];
    stack[OWN_RECORD + 1] = to_caller;
    bool linked = listing[instruction].linked;
    stack_walk walk = {.interrupted = true,
                       .stack = {(uintptr_t)stack, (uintptr_t)(stack + STACK_WORDS)},
                       .entries = entries,
                       .capacity = sizeof entries / sizeof *entries};
    walk.registers.value[CPU_PC] = address_of(instruction);
    walk.registers.value[CPU_SP] = (uintptr_t)&stack[OWN_RECORD - 4];
    walk.registers.value[CPU_FP] = (uintptr_t)&stack[linked ? OWN_RECORD : CALLER_RECORD];
    walk.registers.value[CPU_KEPT] = linked ? address_of(LEAF + 1) : to_caller;
    return walk;
}

START_TEST(every_instruction_gives_its_callers)
{
    stack_walk walk = stopped_at((size_t)_i);
    ck_assert(rec_backtrace_ctx(&own_process, &walk, read_rule));
    ck_assert_int_eq(walk.end, LAPSE_END_ROOT);
    ck_assert_uint_eq(walk.length, 3);
    ck_assert_uint_eq(entries[0].value, address_of((size_t)_i));
    ck_assert_uint_eq(entries[1].value, address_of(CALLER + 2));
    ck_assert_uint_eq(entries[2].value, address_of(ROOT + 2));
}
END_TEST

START_TEST(a_record_of_zeros_is_also_the_root)
{
    stack_walk walk = stopped_at(LEAF);
    stack[CALLER_RECORD] = (uintptr_t)&stack[ROOT_RECORD];
    ck_assert(rec_backtrace_ctx(&own_process, &walk, read_rule));
    ck_assert_int_eq(walk.end, LAPSE_END_ROOT);
    ck_assert_uint_eq(walk.length, 3);
}
END_TEST

START_TEST(a_marker_stands_inside_the_frame_that_holds_it)
{
    stack_walk walk = stopped_at(FRAMED + 5);
    walk.marker =
        (uintptr_t)memcpy(&stack[CALLER_RECORD - 4], &(lapse_frame){NULL, 7, 42}, sizeof(lapse_frame));
    ck_assert(rec_backtrace_ctx(&own_process, &walk, read_rule));
    ck_assert_uint_eq(walk.length, 4);
    ck_assert(entries[1].kind == LAPSE_ENTRY_MARKER && entries[1].owner == 7 && entries[1].value == 42);
}
END_TEST

START_TEST(a_broken_chain_cuts_the_stack)
{
    const uintptr_t junk[] = {1, UINTPTR_MAX - 7, (uintptr_t)&stack[CALLER_RECORD],
                              (uintptr_t)&stack[OWN_RECORD], (uintptr_t)&stack[STACK_WORDS]};
    for (size_t i = 0; i < sizeof junk / sizeof *junk; i++) {
        stack_walk walk = stopped_at(LEAF);
        stack[CALLER_RECORD] = junk[i];
        ck_assert(rec_backtrace_ctx(&own_process, &walk, read_rule));
        ck_assert_int_eq(walk.end, LAPSE_END_BAD_FRAME);
        ck_assert_uint_eq(walk.length, 3);
    }
}
END_TEST

/* ---- The clock ---- */

START_TEST(a_coarse_clock_stays_near_the_truth_whatever_it_is_told)
{
    enum { STEP_NS = 15625000 };
    coarse_clock clock = {0};
    uint64_t seed = 1, now_ns = 1, used_ns = 0, last_ns = 0;
    for (int i = 0; i < 100000; i++) {
        uint64_t passed_ns = random_below(&seed, 2000000);
        now_ns += passed_ns;
        used_ns += i / 500 % 2 ? passed_ns : 0;
        uint64_t read_ns =
            coarse_clock_read(&clock, used_ns / STEP_NS * STEP_NS, now_ns, random_below(&seed, 2));
        require(read_ns >= last_ns && read_ns + STEP_NS >= used_ns &&
                read_ns <= used_ns + COARSE_CLOCK_LAG_NS);
        last_ns = read_ns;
    }
}
END_TEST

START_TEST(a_running_thread_is_seen_to_run_between_steps)
{
    enum { STEP_NS = 15625000, TICK_NS = 1000000 };
    coarse_clock clock = {0};
    for (uint64_t used_ns = 0; used_ns < UINT64_C(100) * STEP_NS; used_ns += TICK_NS)
        require(coarse_clock_read(&clock, used_ns / STEP_NS * STEP_NS, used_ns + 1, true) == used_ns);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("other platforms' logic");
    TCase *all = test_case(suite, "all", NULL);
    tcase_add_loop_test(all, every_instruction_gives_its_callers, 0, CALLER - 1);
    tcase_add_test(all, a_record_of_zeros_is_also_the_root);
    tcase_add_test(all, a_marker_stands_inside_the_frame_that_holds_it);
    tcase_add_test(all, a_broken_chain_cuts_the_stack);
    tcase_add_test(all, a_coarse_clock_stays_near_the_truth_whatever_it_is_told);
    tcase_add_test(all, a_running_thread_is_seen_to_run_between_steps);
    return suite;
}
