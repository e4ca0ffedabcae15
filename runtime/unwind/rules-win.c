/* Rules from x64 Windows' function tables (.pdata) and unwind codes (.xdata). RtlLookupFunctionEntry takes
 * locks that a suspended thread may hold, and RtlVirtualUnwind trusts the stack, so neither is used. */
#include "runtime/process/images-announced.h"
#include "runtime/unwind/rules.h"

#include <string.h>
#include <windows.h>

enum { RBX = 3, RBP = 5, WORD_BYTES = 8, CHAIN_LIMIT = 32, EPILOGUE_BYTES = 32 };

enum {
    PUSH,
    ALLOCATE_LARGE,
    ALLOCATE_SMALL,
    SET_FRAME,
    SAVE,
    SAVE_FAR,
    EPILOGUE,
    SPARE,
    SAVE_XMM,
    SAVE_XMM_FAR,
    MACHINE_FRAME
};

typedef struct {
    uint8_t version : 3, flags : 5;
    uint8_t prologue_bytes, code_count;
    uint8_t frame_register : 4, frame_offset : 4;
} unwind_header;

typedef struct {
    uintptr_t base;       /* what the tables' offsets count from */
    address_range memory; /* what may be read */
    const RUNTIME_FUNCTION *functions;
    size_t function_count;
} function_table;

/* A register of the frame that is being left, plus an offset. */
typedef struct {
    int base;
    int64_t offset;
} position;

/* ---- The tables ---- */

/* The offsets in a JIT's tables count from its lowest section. */
static function_table table_of_generated(const lapse_object *object)
{
    function_table table = {.base = UINTPTR_MAX};
    for (size_t i = 0; i < object->section_count; i++) {
        const lapse_section *section = &object->sections[i];
        table.base = section->address < table.base ? section->address : table.base;
        if (strcmp(section->name, ".pdata") == 0) {
            table.functions = (const RUNTIME_FUNCTION *)section->address;
            table.function_count = section->size / sizeof *table.functions;
        }
    }
    return table;
}

static function_table table_of_image(const code_record *code)
{
    const IMAGE_DATA_DIRECTORY *directory = (const IMAGE_DATA_DIRECTORY *)code->unwind_index;
    uintptr_t base = code->extent.low, rows = base + directory->VirtualAddress;
    size_t size = range_holds(code->extent, rows, directory->Size) ? directory->Size : 0;
    return (function_table){base, code->extent, (const RUNTIME_FUNCTION *)rows,
                            size / sizeof(RUNTIME_FUNCTION)};
}

static bool read_bytes(const function_table *table, uintptr_t address, void *into, size_t size)
{
    if (!range_holds(table->memory, address, size))
        return system_read(address, into, size);
    memcpy(into, (const void *)address, size);
    return true;
}

static const RUNTIME_FUNCTION *function_at(const function_table *table, uintptr_t address)
{
    size_t low = 0, high = table->function_count;
    while (low < high) {
        const RUNTIME_FUNCTION *middle = &table->functions[(low + high) / 2];
        if (address < table->base + middle->BeginAddress)
            high = (low + high) / 2;
        else if (address >= table->base + middle->EndAddress)
            low = (low + high) / 2 + 1;
        else
            return middle;
    }
    return NULL;
}

/* A part that was split off its function may name the function's row in place of unwind codes. */
static bool follow_row(const function_table *table, RUNTIME_FUNCTION *row)
{
    for (int link = 0; link < CHAIN_LIMIT && row->UnwindData & RUNTIME_FUNCTION_INDIRECT; link++)
        if (!read_bytes(table, table->base + row->UnwindData - RUNTIME_FUNCTION_INDIRECT, row, sizeof *row))
            return false;
    return !(row->UnwindData & RUNTIME_FUNCTION_INDIRECT);
}

/* ---- Building a rule ---- */

static int role_of(unsigned number)
{
    return number == RBP ? CPU_FP : number == RBX ? CPU_KEPT : -1;
}

static void locate(unwind_rule *rule, int role, position at, int64_t offset, bool indirect)
{
    offset += at.offset;
    if (at.base < 0 || offset <= -LOCATION_OFFSET_LIMIT || offset >= LOCATION_OFFSET_LIMIT)
        rule->flags |= role < 0 ? 0 : RULE_MISSING;
    else if (role >= 0)
        rule->where[role] = location_of(at.base, (int32_t)offset, indirect);
}

static void pop(unwind_rule *rule, int role, position *sp)
{
    locate(rule, role, *sp, 0, true);
    sp->offset += WORD_BYTES;
}

static void pop_return_address(unwind_rule *rule, position sp)
{
    pop(rule, CPU_PC, &sp);
    locate(rule, CPU_SP, sp, 0, false);
}

/* ---- Epilogues, which have no unwind codes ---- */

/* A jump to a part that was split off its function is no tail call. Such a part starts with a frame in place.
 */
static bool is_tail_call(const function_table *table, uintptr_t destination)
{
    const RUNTIME_FUNCTION *callee = function_at(table, destination);
    unwind_header header;
    return !callee || (destination == table->base + callee->BeginAddress &&
                       !(callee->UnwindData & RUNTIME_FUNCTION_INDIRECT) &&
                       read_bytes(table, table->base + callee->UnwindData, &header, sizeof header) &&
                       !(header.flags & UNW_FLAG_CHAININFO) && (header.prologue_bytes || !header.code_count));
}

static bool leaves_function(const function_table *table, const uint8_t *bytes, uintptr_t address)
{
    int32_t distance;
    memcpy(&distance, bytes + 1, sizeof distance);
    if (bytes[0] == 0xe9)
        return is_tail_call(table, address + 5 + (uintptr_t)(intptr_t)distance);
    if (bytes[0] == 0xeb)
        return is_tail_call(table, address + 2 + (uintptr_t)(intptr_t)(int8_t)bytes[1]);
    bool is_marked_jump = (bytes[0] & 0xf8) == 0x48 && bytes[1] == 0xff && (bytes[2] & 0x38) == 0x20;
    const uint8_t opcode = bytes[bytes[0] == 0xf2 || bytes[0] == 0xf3]; /* after bnd or rep */
    return opcode == 0xc3 || opcode == 0xc2 || is_marked_jump;
}

/* The address may be the last byte of a call. Of the bytes that start an epilogue, a call can end only in
 * 0x58 (pop rax), so that one does not count. */
static bool read_epilogue(const function_table *table, uintptr_t address, uintptr_t end, unwind_rule *rule)
{
    uint8_t bytes[EPILOGUE_BYTES + WORD_BYTES] = {0}, *next = bytes;
    if (!read_bytes(table, address, bytes, end - address < EPILOGUE_BYTES ? end - address : EPILOGUE_BYTES))
        return false;
    unwind_rule found = *rule;
    position sp = {CPU_SP, 0};
    while (next[0] == 0x41 ? (next[1] & 0xf8) == 0x58 : next[0] > 0x58 && next[0] <= 0x5f) {
        pop(&found, next[0] == 0x41 ? -1 : role_of(next[0] - 0x58u), &sp);
        next += next[0] == 0x41 ? 2 : 1;
    }
    bool jumps_after_pops = next > bytes && next[0] == 0xff && next[1] == 0x25;
    if (!jumps_after_pops && !leaves_function(table, next, address + (uintptr_t)(next - bytes)))
        return false;
    pop_return_address(&found, sp);
    *rule = found;
    return true;
}

/* ---- Unwind codes: the prologue's steps, last first ---- */

static unsigned operation_of(uint16_t code)
{
    return code >> 8 & 15;
}

static unsigned slots_of(uint16_t code)
{
    static const uint8_t extra[16] = {
        [ALLOCATE_LARGE] = 1, [SAVE] = 1, [SAVE_FAR] = 2, [SAVE_XMM] = 1, [SAVE_XMM_FAR] = 2};
    return 1u + extra[operation_of(code)] + (operation_of(code) == ALLOCATE_LARGE && code >> 12);
}

static bool has_run(uint16_t code, uintptr_t progress)
{
    return (code & 0xffu) <= progress;
}

/* What the offsets of saved registers count from. It is the frame register once the prologue has set that,
 * since alloca may move the stack pointer. */
static position frame_base(unwind_header header, const uint16_t *codes, uintptr_t progress, position sp)
{
    for (unsigned i = 0; i < header.code_count; i += slots_of(codes[i]))
        if (operation_of(codes[i]) == SET_FRAME && !has_run(codes[i], progress))
            return sp;
    return header.frame_register ? (position){role_of(header.frame_register), -16 * header.frame_offset} : sp;
}

static void undo(const uint16_t *code, position base, position *sp, unwind_rule *rule)
{
    unsigned operand = code[0] >> 12;
    int64_t argument = slots_of(*code) == 3 ? code[1] | (int64_t)code[2] << 16 : code[1] * WORD_BYTES;
    switch (operation_of(*code)) {
    case PUSH:
        pop(rule, role_of(operand), sp);
        break;
    case ALLOCATE_LARGE:
        sp->offset += argument;
        break;
    case ALLOCATE_SMALL:
        sp->offset += (operand + 1) * WORD_BYTES;
        break;
    case SET_FRAME:
        *sp = base;
        break;
    case SAVE:
    case SAVE_FAR:
        locate(rule, role_of(operand), base, argument, true);
        break;
    case MACHINE_FRAME:
        locate(rule, CPU_PC, *sp, operand * WORD_BYTES, true);
        locate(rule, CPU_SP, *sp, (operand + 3) * WORD_BYTES, true);
        rule->flags |= RULE_SIGNAL;
        break;
    default:
        break;
    }
}

static bool read_codes(const function_table *table, RUNTIME_FUNCTION function, uintptr_t progress,
                       unwind_rule *rule)
{
    position sp = {CPU_SP, 0};
    for (int link = 0; link < CHAIN_LIMIT; link++, progress = UINTPTR_MAX) {
        unwind_header header;
        uint16_t codes[UINT8_MAX + 3] = {0};
        uintptr_t first = table->base + function.UnwindData + sizeof header;
        if (!read_bytes(table, first - sizeof header, &header, sizeof header) ||
            !read_bytes(table, first, codes, header.code_count * sizeof *codes))
            return false;
        const position base = frame_base(header, codes, progress, sp);
        for (unsigned i = 0; i < header.code_count; i += slots_of(codes[i]))
            if (has_run(codes[i], progress))
                undo(&codes[i], base, &sp, rule);
        if (!(header.flags & UNW_FLAG_CHAININFO)) {
            if (!(rule->flags & RULE_SIGNAL))
                pop_return_address(rule, sp);
            return !(rule->flags & RULE_MISSING);
        }
        if (!read_bytes(table, first + ((header.code_count + 1u) & ~1u) * sizeof *codes, &function,
                        sizeof function))
            return false;
    }
    return false;
}

static bool read_rule(const code_record *code, uintptr_t address, unwind_rule *rule)
{
    const function_table table =
        code->description.generated ? table_of_generated(&code->description.object) : table_of_image(code);
    const RUNTIME_FUNCTION *function = function_at(&table, address);
    cpu_entry_rule(rule);
    if (!function) {
        /* Only a function that neither calls nor moves the stack pointer may go without a row. */
        rule->flags = RULE_GUESSED;
        return true;
    }
    if (function == function_at(&table, code->thread_start)) {
        rule->flags = RULE_ROOT;
        return true;
    }
    RUNTIME_FUNCTION row = *function;
    return read_epilogue(&table, address, table.base + row.EndAddress, rule) ||
           (follow_row(&table, &row) &&
            read_codes(&table, row, address - table.base - row.BeginAddress, rule));
}

/* An image's tables are read directly, so a library must not be unmapped meanwhile. */
bool rules_read(const code_record *code, uintptr_t address, unwind_rule *rule)
{
    if (code->fingerprint && !images_pin(address, code->fingerprint, &(address_range){0}))
        return false;
    const bool found = read_rule(code, address, rule);
    images_unpin();
    return found;
}
