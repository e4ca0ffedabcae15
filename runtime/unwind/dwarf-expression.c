#include "runtime/unwind/dwarf-expression.h"
#include "runtime/unwind/rule.h"

/* The DW_OP operations that compilers, linkers and assembly routines use in unwind data. */
enum { DEREF = 0x06, CONST1U = 0x08, CONST8S = 0x0f, CONSTU, CONSTS, DUP, DROP };
enum { AND = 0x1a, MINUS = 0x1c, MUL = 0x1e, PLUS = 0x22, PLUS_UCONST, SHL, GE = 0x2a };
enum { LIT0 = 0x30, LIT31 = 0x4f, BREG0 = 0x70, BREG31 = 0x8f, BREGX = 0x92, NOP = 0x96 };

enum { STACK_LIMIT = 8 };
/* Plus a register's role: eight times that register. It only occurs on the way to an indexed base. */
enum { SCALED = LOCATION_BASE + 1 };

static const formula UNKNOWN = {.base = FORMULA_UNKNOWN};

static formula constant(uint64_t value)
{
    return (formula){.base = FORMULA_CONSTANT, .offset = value};
}

formula formula_of_register(uint64_t number, uintptr_t pc)
{
    const int role = cpu_role_of(number);
    return role == CPU_PC ? constant(pc) : role < 0 ? UNKNOWN : (formula){.base = role};
}

static formula add(formula left, formula right)
{
    formula sum = left.base == FORMULA_CONSTANT ? right : left;
    sum.offset = left.offset + right.offset;
    if (left.base == FORMULA_CONSTANT || right.base == FORMULA_CONSTANT)
        return sum;
    if (left.base != CPU_SP || left.is_loaded || right.base < SCALED + CPU_FIRST_OTHER || right.is_loaded)
        return UNKNOWN;
    sum.base = location_indexed_base(right.base - SCALED);
    return sum;
}

/* The stubs of a PLT compute with the pc, which is a constant here. */
static formula combine(unsigned operation, formula left, formula right)
{
    const uint64_t a = left.offset, b = right.offset;
    const bool is_register = left.base >= 0 && left.base < CPU_REGISTER_COUNT && !left.is_loaded;
    if (operation == PLUS)
        return add(left, right);
    if (right.base != FORMULA_CONSTANT)
        return UNKNOWN;
    if (operation == MINUS)
        return add(left, constant(-b));
    if (operation == MUL && is_register && b == sizeof(uintptr_t))
        return (formula){.base = SCALED + left.base, .offset = a * b};
    if (left.base != FORMULA_CONSTANT)
        return UNKNOWN;
    if (operation == SHL)
        return constant(b < 64 ? a << b : 0);
    return constant(operation == AND ? a & b : operation == MUL ? a * b : (int64_t)a >= (int64_t)b);
}

/* Reads the operands of an operation that only pushes a value. False for any other operation. */
static bool read_value(dwarf_cursor *cursor, unsigned operation, uintptr_t pc, formula *value)
{
    if (operation >= LIT0 && operation <= LIT31) {
        *value = constant(operation - LIT0);
    } else if (operation >= CONST1U && operation <= CONST8S) {
        const unsigned size = 1U << (operation - CONST1U) / 2;
        *value =
            constant(operation % 2 ? (uint64_t)dwarf_signed(cursor, size) : dwarf_unsigned(cursor, size));
    } else if (operation == CONSTU || operation == CONSTS) {
        *value = constant(operation == CONSTS ? (uint64_t)dwarf_sleb128(cursor) : dwarf_uleb128(cursor));
    } else if ((operation >= BREG0 && operation <= BREG31) || operation == BREGX) {
        *value = formula_of_register(operation == BREGX ? dwarf_uleb128(cursor) : operation - BREG0, pc);
        value->offset += (uint64_t)dwarf_sleb128(cursor);
    } else {
        return false;
    }
    return true;
}

/* Applies an operation to the values on the stack. Returns how many are left, or -1 if it cannot. */
static int apply(dwarf_cursor *cursor, unsigned operation, formula *stack, int depth)
{
    formula *top = &stack[depth - 1];
    switch (operation) {
    case DUP:
        top[1] = *top;
        return depth + 1;
    case DROP:
        return depth - 1;
    case DEREF:
        *top = top->is_loaded || top->base < 0 ? UNKNOWN : (formula){top->base, true, top->offset, 0};
        return depth;
    case PLUS_UCONST:
        top->offset += dwarf_uleb128(cursor);
        return depth;
    case AND:
    case MINUS:
    case MUL:
    case PLUS:
    case SHL:
    case GE:
        if (depth < 2)
            return -1;
        top[-1] = combine(operation, top[-1], *top);
        return depth - 1;
    default:
        return -1;
    }
}

formula dwarf_evaluate(dwarf_cursor *cursor, uintptr_t pc, const formula *first)
{
    formula stack[STACK_LIMIT] = {first ? *first : UNKNOWN};
    int depth = first != NULL;
    while (cursor->at < cursor->end) {
        const unsigned operation = (unsigned)dwarf_unsigned(cursor, 1);
        if (read_value(cursor, operation, pc, &stack[depth]))
            depth++;
        else if (operation != NOP)
            depth = depth ? apply(cursor, operation, stack, depth) : -1;
        if (cursor->failed || depth < 0 || depth == STACK_LIMIT)
            return UNKNOWN;
    }
    return depth && stack[depth - 1].base < SCALED ? stack[depth - 1] : UNKNOWN;
}
