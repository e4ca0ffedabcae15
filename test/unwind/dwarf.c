/* The reader of .eh_frame, on made-up tables with x86-64's register numbers and on damaged real ones. */
#include "runtime/support/elf-linux.h"
#include "runtime/unwind/rules.h"
#include "test/support/check-main.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TABLES = 0x1000, FUNCTION = 0x4000, FUNCTION_BYTES = 0x20000 };

static uint8_t tables[512];
static size_t table_size;

static void put(const void *bytes, size_t size)
{
    memcpy(tables + table_size, bytes, size);
    table_size += size;
}

static void put_word(size_t word)
{
    put(&(uint32_t){(uint32_t)word}, sizeof(uint32_t));
}

static void put_hex(const char *text)
{
    for (char *end; *text; text = end)
        tables[table_size++] = (uint8_t)strtoul(text, &end, 16);
}

static void end_record(size_t start)
{
    memcpy(tables + start, &(uint32_t){(uint32_t)(table_size - start - 4)}, sizeof(uint32_t));
}

/* Version 1, "zR", alignments of 1 and -8, column 16, pc-relative pointers, and the rule at an entry. */
#define FIRST_ROW " 0c 07 08 90 01"
#define PLAIN "01 7a 52 00 01 78 10 01 1b" FIRST_ROW

/* One CIE and one FDE, after any bytes that are there already. Returns the FDE's address. */
static uintptr_t put_entries(const char *common, const char *instructions)
{
    const size_t cie = table_size;
    put_hex("0 0 0 0 0 0 0 0");
    put_hex(common);
    end_record(cie);
    const size_t fde = table_size;
    put_word(0);
    put_word(table_size - cie);
    put_word(FUNCTION - (TABLES + table_size));
    put_word(FUNCTION_BYTES);
    put_hex("00");
    put_hex(instructions);
    end_record(fde);
    put_word(0);
    return TABLES + fde;
}

/* Its layout has no segments, so nothing outside the tables can be read. */
static code_record made_up_code(uintptr_t index)
{
    static const file_layout layout;
    const address_range range = {TABLES, TABLES + table_size};
    return (code_record){
        .layout = &layout, .unwind_index = index, .unwind_entries = range, .resident = {range, tables}};
}

static const char *base_name(int base)
{
    static const char *const names[] = {"sp", "fp", "rbx", "pc", "frame"};
    if (base == location_indexed_base(cpu_role_of(9)))
        return "sp+8*r9";
    return base <= CPU_FRAME        ? names[base]
           : base == cpu_role_of(8) ? "r8"
           : base == cpu_role_of(1) ? "rdx"
                                    : "?";
}

/* The locations that differ from "the register keeps its value". */
static const char *spell_rule(const code_record *code, uintptr_t address)
{
    static char text[256];
    unwind_rule rule;
    if (!rules_read(code, address, &rule))
        return "none";
    if (rule.flags & RULE_ROOT)
        return "root";
    int length = sprintf(text, "%s", rule.flags & RULE_SIGNAL ? " signal" : "");
    for (int role = 0; role <= CPU_FRAME; role++) {
        const location where = rule.where[role];
        if (where != location_of(role == CPU_FRAME ? 0 : role, 0, false))
            length += snprintf(text + length, sizeof text - (size_t)length,
                               where & LOCATION_INDIRECT ? " %s=[%s%+d]" : " %s=%s%+d", base_name(role),
                               base_name(where & LOCATION_BASE), where >> LOCATION_OFFSET_SHIFT);
    }
    return text + 1;
}

#define PROLOGUE "41 0e 10 86 02 43 0d 06"
#define PLT "0f 0b 77 08 80 00 3f 1a 3b 2a 33 24 22"

static const struct {
    const char *common, *instructions;
    uintptr_t offset;
    const char *rule;
} rows[] = {
    {PLAIN, PROLOGUE, 0, "sp=sp+8 pc=[sp+0]"},
    {PLAIN, PROLOGUE, 3, "sp=sp+16 fp=[sp+0] pc=[sp+8]"},
    {PLAIN, PROLOGUE, 4, "sp=fp+16 fp=[fp+0] pc=[fp+8]"},
    {PLAIN, PROLOGUE, FUNCTION_BYTES, "none"},
    /* An early return: the row is remembered, the frame is left, and the row comes back. */
    {PLAIN, PROLOGUE " 48 0a c6 0c 07 08 41 0b", 12, "sp=sp+8 pc=[sp+0]"},
    {PLAIN, PROLOGUE " 48 0a c6 0c 07 08 41 0b", 13, "sp=fp+16 fp=[fp+0] pc=[fp+8]"},
    /* Advances of one, two and four bytes. */
    {PLAIN, "02 80 0e 10 03 00 01 0e 18 04 00 00 01 00 0e 20", 0x1017f, "sp=sp+24 pc=[sp+16]"},
    {PLAIN, "02 80 0e 10 03 00 01 0e 18 04 00 00 01 00 0e 20", 0x10180, "sp=sp+32 pc=[sp+24]"},
    /* Signed, extended and GNU forms, and a note that the return address is signed. */
    {PLAIN, "2d 2e 10 12 07 7c 11 03 7f 2f 06 02", 0, "sp=sp+32 fp=[sp+48] rbx=[sp+40] pc=[sp+24]"},
    {PLAIN, "13 7e 14 06 01 05 03 02 08 03", 0, "sp=sp+16 fp=sp+8 pc=[sp+8]"},
    {PLAIN, "07 10", 0, "root"},
    /* A stub of a PLT has pushed a word from its eleventh byte on. */
    {PLAIN, PLT, 26, "sp=sp+8 pc=[sp+0]"},
    {PLAIN, PLT, 27, "sp=sp+16 pc=[sp+8]"},
    /* A realigned stack, _dl_runtime_resolve, longjmp, and two routines of OpenSSL. */
    {PLAIN, "0f 03 76 78 06 10 06 02 76 00", 0, "sp=frame+0 fp=[fp+0] pc=[frame-8] frame=[fp-8]"},
    {PLAIN, "0e 20 83 04 0d 03", 0, "sp=rbx+32 rbx=[rbx+0] pc=[rbx+24]"},
    {PLAIN, "0c 05 00 09 07 08 09 10 01", 0, "sp=r8+0 pc=rdx+0"},
    {PLAIN, "0f 05 77 28 06 23 08 83 02", 0, "sp=frame+8 rbx=[frame-8] pc=[frame+0] frame=[sp+40]"},
    {PLAIN, "0f 0a 77 08 79 00 38 1e 22 06 23 08", 0, "sp=frame+8 pc=[frame+0] frame=[sp+8*r9+8]"},
    /* The return from a signal handler, whose augmentation is "zRS". */
    {"01 7a 52 53 00 01 78 10 01 1b", "0f 04 77 a0 01 06 10 07 03 77 a0 01 10 10 03 77 a8 01", 0,
     "signal sp=[sp+160] pc=[sp+168]"},
    /* "zPLR" in version 3, with a code alignment of 4. */
    {"03 7a 50 4c 52 00 04 78 10 07 9b 01 02 03 04 1b 1b" FIRST_ROW, "41 0e 10", 3, "sp=sp+8 pc=[sp+0]"},
    {"03 7a 50 4c 52 00 04 78 10 07 9b 01 02 03 04 1b 1b" FIRST_ROW, "41 0e 10", 4, "sp=sp+16 pc=[sp+8]"},
    /* An unknown instruction, nothing to restore, a cut operand, two loads, and a frame of 64 MB. */
    {PLAIN, "1d 00", 0, "none"},
    {PLAIN, "0b", 0, "none"},
    {PLAIN, "0e 80", 0, "none"},
    {PLAIN, "0f 04 77 08 06 06", 0, "none"},
    {PLAIN, "0e 80 80 80 20", 0, "none"},
};

START_TEST(a_row_becomes_its_rule)
{
    put_entries(rows[_i].common, rows[_i].instructions);
    const code_record code = made_up_code(0);
    ck_assert_str_eq(spell_rule(&code, FUNCTION + rows[_i].offset), rows[_i].rule);
}
END_TEST

/* The pairs are of 4-byte offsets from the index, of 8-byte addresses, or left out. */
START_TEST(an_index_in_any_encoding_finds_the_entry)
{
    const uintptr_t entry = put_entries(PLAIN, PROLOGUE), index = TABLES + table_size;
    put_hex((const char *[]){"01 03 03 3b", "01 03 03 04", "01 03 ff ff"}[_i]);
    put_word(TABLES);
    put_word(1);
    if (_i == 0)
        put((uint32_t[]){FUNCTION - index, entry - index}, 2 * sizeof(uint32_t));
    else if (_i == 1)
        put((uint64_t[]){FUNCTION, entry}, 2 * sizeof(uint64_t));
    const code_record code = made_up_code(index);
    address_range function;
    ck_assert(rules_function_extent(&code, FUNCTION + 9, &function));
    ck_assert(function.low == FUNCTION && function.high == FUNCTION + FUNCTION_BYTES);
    ck_assert(!rules_function_extent(&code, FUNCTION - 1, &function));
}
END_TEST

/* Whatever was read, the walker must be able to apply it without leaving its array of registers. */
static bool reads_safe_rule(const code_record *code, uintptr_t address)
{
    unwind_rule rule;
    if (!rules_read(code, address, &rule))
        return false;
    for (int role = 0; role <= CPU_FRAME; role++)
        require((rule.where[role] & LOCATION_BASE) <
                (role == CPU_FRAME ? location_indexed_base(CPU_REGISTER_COUNT) : CPU_REGISTER_COUNT));
    return true;
}

START_TEST(damaged_instructions_are_survived)
{
    enum { TRIES = 200000 };
    unsigned seed = 1, rules = 0;
    for (int i = 0; i < TRIES; i++) {
        const size_t chosen = (size_t)i % (sizeof rows / sizeof *rows);
        table_size = 0;
        put_entries(rows[chosen].common, rows[chosen].instructions);
        for (int left = 1 + i % 3; left > 0; left--)
            tables[(size_t)rand_r(&seed) % table_size] = (uint8_t)rand_r(&seed);
        /* A block of just this size lets a sanitizer see any read past it. */
        code_record code = made_up_code(0);
        uint8_t *copy = malloc(table_size);
        code.resident.bytes = memcpy(copy, tables, table_size);
        rules += reads_safe_rule(&code, FUNCTION + rows[chosen].offset);
        free(copy);
    }
    ck_assert(rules > TRIES / 100 && rules < TRIES / 2);
}
END_TEST

/* ---- The C library ---- */

static code_record libc_as_file(file_layout *layout)
{
    Dl_info library;
    struct stat status;
    require(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library));
    const int descriptor = open(library.dli_fname, O_RDONLY);
    require(fstat(descriptor, &status) == 0);
    const size_t size = (size_t)status.st_size;
    uint8_t *bytes = system_map(size);
    require(read(descriptor, bytes, size) == status.st_size);
    Elf *file = elf_open_descriptor(descriptor);
    elf_read_layout(file, size, layout);
    elf_end(file);
    code_record code = {
        .description = {.object = {.bytes = bytes, .size = size}, .bias = (uintptr_t)library.dli_fbase}};
    code_use_file(&code, layout);
    return code;
}

START_TEST(a_file_gives_the_rules_of_its_loaded_image)
{
    file_layout layout;
    code_record file = libc_as_file(&layout);
    const code_record *image = code_record_of(code_at(file.description.bias));
    /* With its index, without one, and with nothing resident. */
    file.unwind_index = _i == 1 ? 0 : file.unwind_index;
    file.resident = _i == 2 ? (code_bytes){0} : file.resident;
    unsigned rules = 0;
    for (uintptr_t address = 0; address < layout.unwind_index.low; address += 2003) {
        unwind_rule loaded = {0}, unloaded = {0};
        const bool found = rules_read(image, address + file.description.bias, &loaded);
        require(found == rules_read(&file, address, &unloaded));
        require(memcmp(&loaded, &unloaded, sizeof loaded) == 0);
        rules += found;
    }
    ck_assert_uint_gt(rules, 300);
}
END_TEST

START_TEST(damaged_tables_are_survived)
{
    file_layout layout;
    const code_record file = libc_as_file(&layout);
    uint8_t *bytes = (uint8_t *)file.resident.bytes;
    const size_t size = file.resident.range.high - file.resident.range.low;
    unsigned seed = 1, rules[2] = {0};
    for (size_t i = 0; i < size; i++) {
        bytes[12 + (size_t)rand_r(&seed) % (size - 12)] = (uint8_t)rand_r(&seed);
        rules[2 * i / size] += reads_safe_rule(&file, (uintptr_t)rand_r(&seed) % layout.unwind_index.low);
    }
    ck_assert(rules[0] > 100 && rules[1] < rules[0]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("unwind data");
    TCase *all = test_case(suite, "all", NULL);
#ifdef __x86_64__
    tcase_add_loop_test(all, a_row_becomes_its_rule, 0, sizeof rows / sizeof *rows);
#else
    (void)a_row_becomes_its_rule;
#endif
    tcase_add_loop_test(all, an_index_in_any_encoding_finds_the_entry, 0, 3);
    tcase_add_test(all, damaged_instructions_are_survived);
    tcase_add_loop_test(all, a_file_gives_the_rules_of_its_loaded_image, 0, 3);
    tcase_add_test(all, damaged_tables_are_survived);
    return suite;
}
