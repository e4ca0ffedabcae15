#include "runtime/vm/code.h"

#include "runtime/vm/error.h"
#include "runtime/vm/intrinsic.h"

static const Instruction *forwarded_instruction(const Code *code)
{
    if (!code->parameter_count || code->instruction_count < 2 || code->inlining == INLINE_NEVER)
        return NULL;
    const Instruction *first = &code->instructions[0], *second = &code->instructions[1];
    if (first->opcode != OP_INTRINSIC || intrinsics[first->intrinsic].effect == EFFECT_WORLD ||
        second->opcode != OP_RETURN || first->result == NO_SLOT || second->operands[0] != first->result)
        return NULL;
    for (uint32_t i = 0; i < first->count; i++)
        if (first->operands[i] >= (Operand)(code->parameter_count + code->static_count))
            return NULL;
    return first;
}

bool code_redefines_at(const Code *code, uint32_t position)
{
    const Instruction *instruction = &code->instructions[position];
    if (instruction->opcode != OP_INTRINSIC || intrinsics[instruction->intrinsic].effect != EFFECT_WORLD)
        return false;
    /* Nothing follows the definition in the statement `const x = ...`. */
    return instruction->intrinsic != INTRINSIC_define_constant || instruction[1].opcode != OP_RETURN;
}

void code_finish(Code *code)
{
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        const Instruction *instruction = &code->instructions[i];
        code->has_loop |= instruction->opcode == OP_JUMP && instruction->target <= i;
        code->measures |=
            instruction->opcode == OP_INTRINSIC && instruction->intrinsic == INTRINSIC_measure_begin;
        if (code_redefines_at(code, i))
            code->settled_from = i + 1;
        if (instruction->count > code->most_operands)
            code->most_operands = instruction->count;
    }
    code->forwarded = forwarded_instruction(code);
    IntrinsicId only = code->forwarded ? code->forwarded->intrinsic : INTRINSIC_COUNT;
    code->frameless = only == INTRINSIC_throw || only == INTRINSIC_getfield || only == INTRINSIC_typeassert;
    const Source *source = code->source;
    if (lapse_function_register(code->name->name, source->name->name, source->library, &code->profile_name))
        error_raise_out_of_memory();
}
