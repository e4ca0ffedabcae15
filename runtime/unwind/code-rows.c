/* Generated functions that are described by rows in place of an object file. */
#include "runtime/unwind/rules.h"

enum { LARGEST_FRAME = LOCATION_OFFSET_LIMIT / 2 };

static bool rows_are_valid(const lapse_code_row *rows, size_t count, size_t size)
{
    if (!rows || !count || rows[0].offset)
        return false;
    for (size_t i = 0; i < count; i++)
        if (rows[i].offset >= size || (i && rows[i].offset <= rows[i - 1].offset) ||
            (rows[i].frame > LARGEST_FRAME && rows[i].frame != LAPSE_FRAME_POINTER))
            return false;
    return true;
}

lapse_status lapse_code_register_function(lapse_function function, const void *start, size_t size,
                                          const lapse_code_row *rows, size_t row_count, lapse_code *code)
{
    function_description known;
    if (!start || !function_describe(function, &known) || !rows_are_valid(rows, row_count, size))
        return LAPSE_ERROR_ARGUMENT;
    const lapse_section text = {
        .name = ".text", .address = (uintptr_t)start, .size = size, .executable = true};
    return code_register(&(lapse_object){rows, row_count * sizeof *rows, &text, 1}, function, code);
}

const lapse_code_row *code_row_at(const code_description *description, uintptr_t address)
{
    const lapse_code_row *rows = description->object.bytes;
    const uintptr_t offset = address - description->object.sections->address;
    size_t low = 0, high = description->object.size / sizeof *rows;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(rows[middle].offset <= offset ? &low : &high) = middle;
    }
    return &rows[low];
}

void code_row_rule(const lapse_code_row *row, unwind_rule *rule)
{
    cpu_entry_rule(rule);
    if (row->frame == LAPSE_FRAME_POINTER) {
        rule_use_frame_record(rule, CPU_FP);
        return;
    }
    for (int role = 0; role < CPU_TRACKED_COUNT; role++)
        if ((rule->where[role] & LOCATION_BASE) == CPU_SP)
            rule->where[role] += location_of(0, (int32_t)row->frame, false);
}
