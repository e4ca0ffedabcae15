/* Checks each piece of lowered code against the rules that the interpreter and the JIT rely on. */
#include "runtime/vm/code.h"
#include "runtime/vm/intrinsic.h"
#include "test/support/check-main.h"
#include "test/syntax/suite.h"

size_t verified_count;

void __real_code_finish(Code *code);
void __wrap_code_finish(Code *code);

static void verify_operands(const Code *code, const Instruction *instruction)
{
    require(instruction->result >= NO_SLOT && instruction->result < (int32_t)code->slot_count);
    for (uint32_t i = 0; i < instruction->count; i++) {
        Operand operand = instruction->operands[i];
        require(operand < (Operand)code->slot_count && ~operand < (Operand)code->constant_count);
        require(operand >= 0 || code_constant(code, operand));
    }
    if (instruction->opcode == OP_INTRINSIC) {
        const Intrinsic *intrinsic = &intrinsics[instruction->intrinsic];
        require((int64_t)instruction->count >= intrinsic->least);
        require(intrinsic->most < 0 || (int64_t)instruction->count <= intrinsic->most);
        require(intrinsic->effect != EFFECT_WORLD || code->parameter_count == 0 || code->source->library);
    }
}

/* `depths` counts the handlers at each instruction from 1, and has 0 for one not yet reached. */
static void reach(const Code *code, uint32_t *depths, uint32_t position, uint32_t depth)
{
    require(position < code->instruction_count);
    require(depths[position] == 0 || depths[position] == depth);
    depths[position] = depth;
}

static void verify_flow(const Code *code, uint32_t *depths, uint32_t position)
{
    const Instruction *instruction = &code->instructions[position];
    Opcode opcode = instruction->opcode;
    uint32_t depth = depths[position];
    require(depth > 0);
    require(opcode != OP_RETURN || depth == 1);
    require(opcode != OP_LEAVE || depth > 1);
    if (opcode == OP_JUMP || opcode == OP_BRANCH || opcode == OP_ENTER) {
        require(opcode == OP_JUMP || instruction->target > position);
        reach(code, depths, instruction->target, depth);
    }
    if (opcode != OP_JUMP && opcode != OP_RETURN)
        reach(code, depths, position + 1, depth + (opcode == OP_ENTER) - (opcode == OP_LEAVE));
}

void __wrap_code_finish(Code *code)
{
    uint32_t *depths = HEAP_ARRAY(uint32_t, code->instruction_count);
    require(code->line > 0 && code->slot_count >= code->parameter_count + code->static_count);
    reach(code, depths, 0, 1);
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        require(code->instructions[i].line >= code->line);
        verify_operands(code, &code->instructions[i]);
        verify_flow(code, depths, i);
    }
    verified_count++;
    __real_code_finish(code);
}
