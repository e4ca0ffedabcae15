/* Rules from .eh_frame and .debug_frame. A function's call frame instructions (DWARF 5, section 6.4) build a
 * table with a row for each range of addresses. A row says how to compute the canonical frame address (CFA),
 * and has a column for each register that says where the caller's value is. This runs the instructions up to
 * one address, and turns that row into an unwind_rule. */
#include "runtime/unwind/dwarf-expression.h"
#include "runtime/unwind/eh-frame.h"
#include "runtime/unwind/rules.h"

/* The DW_CFA instructions. The last three carry an operand in their low six bits. */
enum { NOP, SET_LOC, ADVANCE_LOC1, ADVANCE_LOC2, ADVANCE_LOC4, OFFSET_EXTENDED, RESTORE_EXTENDED, UNDEFINED };
enum { SAME_VALUE = 0x08, REGISTER, REMEMBER_STATE, RESTORE_STATE };
enum { DEF_CFA = 0x0c, DEF_CFA_REGISTER, DEF_CFA_OFFSET, DEF_CFA_EXPRESSION, EXPRESSION, OFFSET_EXTENDED_SF };
enum { DEF_CFA_SF = 0x12, DEF_CFA_OFFSET_SF, VAL_OFFSET, VAL_OFFSET_SF, VAL_EXPRESSION };
enum { NEGATE_RA_STATE_WITH_PC = 0x2c, NEGATE_RA_STATE, GNU_ARGS_SIZE, GNU_NEGATIVE_OFFSET_EXTENDED };
enum { ADVANCE_LOC = 0x40, OFFSET = 0x80, RESTORE = 0xc0, PACKED_OPERAND = 0x3f };

/* Compilers remember one row at a time. */
enum { REMEMBERED_LIMIT = 8 };

typedef struct {
    /* The instruction that set it: SAME_VALUE, UNDEFINED, REGISTER, OFFSET, VAL_OFFSET, EXPRESSION or
     * VAL_EXPRESSION. NOP if none has. */
    unsigned kind;
    uint64_t operand; /* a register's number, an offset from the CFA, or the address of an expression */
} column;

typedef struct {
    uint64_t cfa_register, cfa_offset;
    uintptr_t cfa_expression;          /* if it is not zero, it counts in place of those two */
    column columns[CPU_TRACKED_COUNT]; /* by role; that of CPU_PC is the return address */
} row;

typedef struct {
    dwarf_cursor cursor;
    eh_entry entry;
    uintptr_t row_start;
    row current, initial, remembered[REMEMBERED_LIMIT];
    size_t remembered_count;
} interpreter;

/* ---- Running the instructions ---- */

/* On arm64 the link register has two roles: it is kept, and it holds the return address. */
static bool has_role(const interpreter *self, uint64_t number, int role)
{
    return role == CPU_PC ? number == self->entry.common.return_column : cpu_role_of(number) == role;
}

static uint64_t read_factored_offset(interpreter *self, bool is_signed)
{
    const uint64_t factor = is_signed ? (uint64_t)dwarf_sleb128(&self->cursor) : dwarf_uleb128(&self->cursor);
    return factor * self->entry.common.data_alignment;
}

static uintptr_t skip_expression(interpreter *self)
{
    const uintptr_t address = self->cursor.at;
    dwarf_block(&self->cursor);
    return address;
}

/* Reads what follows the register's number. */
static column read_column(interpreter *self, unsigned instruction)
{
    switch (instruction) {
    case OFFSET:
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
        return (column){OFFSET, read_factored_offset(self, instruction == OFFSET_EXTENDED_SF)};
    case GNU_NEGATIVE_OFFSET_EXTENDED:
        return (column){OFFSET, -read_factored_offset(self, false)};
    case VAL_OFFSET:
    case VAL_OFFSET_SF:
        return (column){VAL_OFFSET, read_factored_offset(self, instruction == VAL_OFFSET_SF)};
    case REGISTER:
        return (column){REGISTER, dwarf_uleb128(&self->cursor)};
    case EXPRESSION:
    case VAL_EXPRESSION:
        return (column){instruction, skip_expression(self)};
    case RESTORE:
    case RESTORE_EXTENDED:
        return (column){RESTORE, 0};
    default:
        self->cursor.failed |= instruction != UNDEFINED && instruction != SAME_VALUE;
        return (column){instruction, 0};
    }
}

static void set_column(interpreter *self, unsigned instruction, uint64_t number)
{
    const column value = read_column(self, instruction);
    for (int role = 0; role < CPU_TRACKED_COUNT; role++)
        if (has_role(self, number, role))
            self->current.columns[role] = value.kind == RESTORE ? self->initial.columns[role] : value;
}

static void define_cfa(interpreter *self, unsigned instruction)
{
    row *current = &self->current;
    if (instruction == DEF_CFA || instruction == DEF_CFA_SF || instruction == DEF_CFA_REGISTER) {
        current->cfa_register = dwarf_uleb128(&self->cursor);
        current->cfa_expression = 0;
    }
    if (instruction == DEF_CFA || instruction == DEF_CFA_OFFSET)
        current->cfa_offset = dwarf_uleb128(&self->cursor);
    else if (instruction == DEF_CFA_SF || instruction == DEF_CFA_OFFSET_SF)
        current->cfa_offset = read_factored_offset(self, true);
    else if (instruction == DEF_CFA_EXPRESSION)
        current->cfa_expression = skip_expression(self);
}

/* Compilers expect the CFA to be remembered along with the columns. */
static void remember_or_restore(interpreter *self, unsigned instruction)
{
    if (instruction == REMEMBER_STATE && self->remembered_count < REMEMBERED_LIMIT)
        self->remembered[self->remembered_count++] = self->current;
    else if (instruction == RESTORE_STATE && self->remembered_count > 0)
        self->current = self->remembered[--self->remembered_count];
    else
        self->cursor.failed = true;
}

/* The walker strips the signature from every return address, so it need not know which ones are signed. */
static void run_instruction(interpreter *self)
{
    dwarf_cursor *cursor = &self->cursor;
    const eh_common *common = &self->entry.common;
    const unsigned byte = (unsigned)dwarf_unsigned(cursor, 1), packed = byte & PACKED_OPERAND;
    const unsigned instruction = byte > PACKED_OPERAND ? byte - packed : byte;
    if (instruction == ADVANCE_LOC)
        self->row_start += packed * common->code_alignment;
    else if (instruction >= ADVANCE_LOC1 && instruction <= ADVANCE_LOC4)
        self->row_start +=
            dwarf_unsigned(cursor, 1U << (instruction - ADVANCE_LOC1)) * common->code_alignment;
    else if (instruction == SET_LOC)
        self->row_start = dwarf_pointer(cursor, common->pointer_encoding, 0);
    else if ((instruction >= DEF_CFA && instruction <= DEF_CFA_EXPRESSION) || instruction == DEF_CFA_SF ||
             instruction == DEF_CFA_OFFSET_SF)
        define_cfa(self, instruction);
    else if (instruction == REMEMBER_STATE || instruction == RESTORE_STATE)
        remember_or_restore(self, instruction);
    else if (instruction == GNU_ARGS_SIZE)
        dwarf_uleb128(cursor);
    else if (instruction != NOP && instruction != NEGATE_RA_STATE && instruction != NEGATE_RA_STATE_WITH_PC)
        set_column(self, instruction, byte > PACKED_OPERAND ? packed : dwarf_uleb128(cursor));
}

static void run_up_to(interpreter *self, address_range instructions, uintptr_t address)
{
    dwarf_seek(&self->cursor, instructions);
    while (self->cursor.at < self->cursor.end && self->row_start <= address && !self->cursor.failed)
        run_instruction(self);
}

/* ---- From a row to a rule ---- */

static formula evaluate(interpreter *self, uintptr_t expression, uintptr_t pc, const formula *first)
{
    dwarf_seek(&self->cursor, (address_range){expression, UINTPTR_MAX});
    dwarf_seek(&self->cursor, dwarf_block(&self->cursor));
    return dwarf_evaluate(&self->cursor, pc, first);
}

static bool make_location(int base, uint64_t offset, bool indirect, location *where)
{
    if (base < 0 || (int64_t)offset <= -LOCATION_OFFSET_LIMIT || (int64_t)offset >= LOCATION_OFFSET_LIMIT)
        return false;
    *where = location_of(base, (int32_t)offset, indirect);
    return true;
}

/* `value` is that of the role, or if `is_saved` the address at which the value is saved. A rule has room for
 * one intermediate load, CPU_FRAME, which the CFA gets if it needs one. */
static bool locate(unwind_rule *rule, int role, formula value, bool is_saved)
{
    location load;
    if (!value.is_loaded)
        return value.base < CPU_REGISTER_COUNT &&
               make_location(value.base, value.offset, is_saved, &rule->where[role]);
    if (!make_location(value.base, value.inner_offset, true, &load))
        return false;
    if (!rule->where[CPU_FRAME])
        rule->where[CPU_FRAME] = load;
    if (rule->where[CPU_FRAME] == load)
        return make_location(CPU_FRAME, value.offset, is_saved, &rule->where[role]);
    return !is_saved && !value.offset && value.base < CPU_REGISTER_COUNT &&
           make_location(value.base, value.inner_offset, true, &rule->where[role]);
}

static bool locate_column(interpreter *self, uintptr_t pc, formula cfa, int role, unwind_rule *rule)
{
    const column found = self->current.columns[role];
    switch (found.kind) {
    case OFFSET:
    case VAL_OFFSET:
        cfa.offset += found.operand;
        return locate(rule, role, cfa, found.kind == OFFSET);
    case EXPRESSION:
    case VAL_EXPRESSION:
        return locate(rule, role, evaluate(self, found.operand, pc, &cfa), found.kind == EXPRESSION);
    case REGISTER:
        return locate(rule, role, formula_of_register(found.operand, pc), false);
    default:
        /* The caller's stack pointer is the CFA unless its column says otherwise, as in longjmp. */
        if (role == CPU_PC)
            return locate(rule, role, formula_of_register(self->entry.common.return_column, pc), false);
        return locate(rule, role, role == CPU_SP ? cfa : (formula){.base = role}, false);
    }
}

static bool make_rule(interpreter *self, uintptr_t pc, unwind_rule *rule)
{
    const row *found = &self->current;
    const bool is_root = found->columns[CPU_PC].kind == UNDEFINED;
    *rule = (unwind_rule){.flags = is_root                              ? RULE_ROOT
                                   : self->entry.common.is_signal_frame ? RULE_SIGNAL
                                                                        : 0};
    if (is_root)
        return true;
    formula cfa = formula_of_register(found->cfa_register, pc);
    cfa.offset += found->cfa_offset;
    if (found->cfa_expression)
        cfa = evaluate(self, found->cfa_expression, pc, NULL);
    for (int role = 0; role < CPU_TRACKED_COUNT; role++)
        if (!locate_column(self, pc, cfa, role, rule))
            return false;
    return !cpu_rule_is_unusable(rule);
}

/* For an address that has no entry. makecontext gives a coroutine's first frame a false return address, which
 * is the start of a function. It differs from a true one in that padding comes before it, and not a call. */
static bool precedes_false_return(const code_record *code, uintptr_t address)
{
    const uintptr_t next = address + 1;
    address_range function;
    uint8_t call[CPU_CALL_BYTES];
    return rules_function_extent(code, next, &function) && function.low == next &&
           code_read(code, next - sizeof call, call, sizeof call) && !cpu_call_target(call, next);
}

/* LOCK_CODE guards it. The small stack of a crash handler might not hold it. */
static interpreter only_interpreter;

/* The interpreter has its cursor and its entry. */
static bool run_entry(interpreter *self, uintptr_t address, unwind_rule *rule)
{
    self->row_start = self->entry.function.low;
    self->remembered_count = 0;
    self->current = self->initial = (row){.cfa_register = UINT64_MAX};
    run_up_to(self, self->entry.common.instructions, address);
    self->initial = self->current;
    run_up_to(self, self->entry.instructions, address);
    return !self->cursor.failed && make_rule(self, address, rule);
}

bool rules_read(const code_record *code, uintptr_t address, unwind_rule *rule)
{
    interpreter *self = &only_interpreter;
    if (eh_frame_find(&self->cursor, code, address, &self->entry))
        return run_entry(self, address, rule);
    *rule = (unwind_rule){.flags = RULE_ROOT};
    return precedes_false_return(code, address);
}

bool rules_read_debug_frame(const code_record *frames, uintptr_t record, uintptr_t address, unwind_rule *rule)
{
    interpreter *self = &only_interpreter;
    unwind_rule found;
    self->entry = (eh_entry){0};
    if (!debug_frame_read(&self->cursor, frames, record, &self->entry, &record) ||
        !range_holds(self->entry.function, address, 1) || !run_entry(self, address, &found))
        return false;
    *rule = found;
    return true;
}
