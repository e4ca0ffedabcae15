/* Where macOS's x86-64 code stands with its frame record, on made-up code. It is built for any CPU. */
#include "runtime/support/system.h"
#include "runtime/unwind/records.h"
#include "test/support/check-main.h"

#include <string.h>

enum { CODE_BYTES = 8, AT = 4 };

/* The address that is asked about is that of the fifth byte. */
static const struct {
    uint8_t code[CODE_BYTES];
    record_status status;
} cases[] = {
    {{0x90, 0x90, 0x90, 0x90, 0x55, 0x48, 0x89, 0xe5}, RECORD_ABSENT}, /* at push rbp */
    {{0x90, 0x90, 0x90, 0x55, 0x48, 0x89, 0xe5, 0x90}, RECORD_PUSHED}, /* at mov rbp, rsp */
    {{0x55, 0x48, 0x89, 0xe5, 0x53, 0x90, 0x90, 0x90}, RECORD_LINKED}, /* after it */
    {{0x90, 0x90, 0x90, 0x5b, 0x5d, 0xc3, 0x90, 0x90}, RECORD_LINKED}, /* at pop rbp */
    {{0x90, 0x90, 0x5b, 0x5d, 0xc3, 0x90, 0x90, 0x90}, RECORD_ABSENT}, /* at ret */
    {{0x90, 0x90, 0x5b, 0x5d, 0xe9, 0x10, 0x00, 0x00}, RECORD_ABSENT}, /* at a tail call */
    {{0x90, 0x90, 0x5b, 0x5d, 0xff, 0xe0, 0x90, 0x90}, RECORD_ABSENT}, /* at one through rax */
    {{0x90, 0x90, 0x90, 0x90, 0xe9, 0x10, 0x00, 0x00}, RECORD_LINKED}, /* at a jump in the body */
    {{0x90, 0x48, 0x01, 0xc8, 0xff, 0xe0, 0x90, 0x90}, RECORD_LINKED}, /* at a switch */
    {{0x10, 0x20, 0x00, 0x00, 0xff, 0x25, 0x12, 0x20}, RECORD_ABSENT}, /* in a linker's stub */
    {{0xe8, 0x00, 0xf0, 0xff, 0xff, 0x25, 0xff, 0x00}, RECORD_LINKED}, /* in a call that an `and` follows */
    {{0x89, 0xca, 0x0f, 0x05, 0x73, 0x08, 0x90, 0x90}, RECORD_ABSENT}, /* in a system call */
};

bool system_read(uintptr_t address, void *into, size_t size)
{
    memcpy(into, (const void *)address, size);
    return true;
}

START_TEST(the_instructions_say_whether_the_record_is_in_place)
{
    ck_assert_int_eq(record_status_at((uintptr_t)&cases[_i].code[AT]), cases[_i].status);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("frame records on x86-64");
    tcase_add_loop_test(test_case(suite, "all", NULL), the_instructions_say_whether_the_record_is_in_place, 0,
                        sizeof cases / sizeof *cases);
    return suite;
}
