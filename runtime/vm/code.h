/* The lowered form, which the interpreter runs and the JIT compiles: a list of instructions over
 * numbered slots. */
#ifndef LAPSE_VM_CODE_H
#define LAPSE_VM_CODE_H

#include "runtime/api/lapse.h"
#include "runtime/vm/module.h"
#include "runtime/vm/source.h"

/* A slot if it is not negative, and otherwise the constant numbered ~operand. */
typedef int32_t Operand;

enum { NO_SLOT = -1 };

typedef enum {
    OP_MOVE,       /* result = operands[0] */
    OP_UNDEFINE,   /* result becomes undefined, as a variable does on each entry to its scope */
    OP_GET_GLOBAL, /* result = the value of operands[0], a constant Binding */
    OP_SET_GLOBAL, /* operands[0], a constant Binding, = operands[1] */
    OP_CALL,       /* result = operands[0](operands[1], ...) */
    OP_APPLY,      /* result = operands[0](operands[1]..., ...); each operand after the first is a tuple */
    OP_INTRINSIC,  /* result = the intrinsic, on the operands */
    OP_JUMP,       /* to target */
    OP_BRANCH,     /* to target unless operands[0]; raises TypeError if that is no Bool */
    OP_RETURN,     /* operands[0]; no handler of this activation may be in force */
    OP_ENTER,      /* pushes a handler: an exception pops it and goes to target */
    OP_LEAVE,      /* pops the innermost handler */
} Opcode;

/* Reading an undefined slot raises UndefVarError. The handlers in force at an instruction are the
 * same by whatever path it is reached. Only loops jump backwards, and only with OP_JUMP. */
typedef struct {
    uint8_t opcode;
    bool inbounds; /* written inside @inbounds */
    uint16_t intrinsic;
    uint32_t line;
    int32_t result; /* a slot, or NO_SLOT to drop the result */
    uint32_t target;
    uint32_t count;
    const Operand *operands;
} Instruction;

typedef enum {
    INLINE_IF_SMALL,
    INLINE_ALWAYS,
    INLINE_WITH_INBOUNDS, /* always, and an @inbounds around the call holds inside it */
    INLINE_NEVER
} Inlining;

/* Slots come in this order: the parameters, of which the first is the function itself and the last
 * holds a tuple if the method takes variable arguments; the variables of the `where` clauses,
 * outermost first; local variables and temporaries. Top-level code has no parameters. */
typedef struct Code {
    Symbol *name; /* for backtraces and profiles */
    Source *source;
    uint32_t line;
    Inlining inlining;
    uint32_t parameter_count, static_count, slot_count;
    Symbol **slot_names; /* null for a temporary */
    Value *constants;
    uint32_t constant_count;
    Instruction *instructions;
    uint32_t instruction_count;

    /* Set by code_finish. */
    lapse_function profile_name;
    bool has_loop;
    bool measures;         /* it has a @time or an @allocated */
    uint32_t settled_from; /* the position after the last definition that later instructions may depend on */
    uint32_t most_operands;
    /* Set if the code is just one intrinsic on parameters and constants, which both tiers then
     * apply at the call. */
    const Instruction *forwarded;
    bool frameless; /* forwarded code that backtraces leave out, such as `throw` */
} Code;

/* Lowering calls this last. */
void code_finish(Code *code);

/* Whether the instruction changes a definition that the rest of the code may depend on. */
bool code_redefines_at(const Code *code, uint32_t position);

static inline Value code_constant(const Code *code, Operand operand)
{
    return code->constants[~operand];
}

/* The body of a method: the constant, of type `type_internal`, that Core.define_method takes.
 * Those of the library are lowered on first use. */
typedef struct Definition {
    Object header;
    Symbol *name;
    Source *source;
    uint32_t line;
    Code *_Atomic code;
    /* Fills in `code` from `pending`, if that has not been done. The caller holds the runtime lock. */
    Code *(*lower)(struct Definition *definition);
    void *pending;
} Definition;

#endif
