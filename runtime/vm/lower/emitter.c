#include "runtime/vm/lower/emitter.h"

#include "runtime/vm/code.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

Emitter emitter_start(Routine *routine)
{
    /* Room for the definition of a method, which most of the library's statements are. */
    enum { INSTRUCTIONS = 8, OPERANDS = 24, CONSTANTS = 12 };
    return (Emitter){.routine = routine,
                     .line = routine->line,
                     .instructions = {HEAP_ARRAY(Instruction, INSTRUCTIONS), 0, INSTRUCTIONS},
                     .operands = {HEAP_ARRAY(Operand, OPERANDS), 0, OPERANDS},
                     .pending = {HEAP_ARRAY(Operand, CONSTANTS), 0, CONSTANTS},
                     .constants = {HEAP_ARRAY(Value, CONSTANTS), 0, CONSTANTS}};
}

/* A closure repeats the declared type of an outer variable that it assigns. That text stands above the
 * closure, so it takes the line of the assignment. */
void emitter_take_line(Emitter *emitter, const Node *node)
{
    if (node->flags & NODE_STARTS_LINE && node->line >= emitter->routine->line)
        emitter->line = node->line;
}

Operand emitter_constant(Emitter *emitter, Value value)
{
    LIST_PUSH(&emitter->constants, value);
    return ~(Operand)(emitter->constants.count - 1);
}

int32_t emitter_new_slot(Emitter *emitter, Symbol *name)
{
    LIST_PUSH(&emitter->slot_names, name);
    return (int32_t)emitter->slot_names.count - 1;
}

int32_t emitter_temporary(Emitter *emitter)
{
    if (emitter->temporaries_in_use == emitter->temporaries.count)
        LIST_PUSH(&emitter->temporaries, emitter_new_slot(emitter, NULL));
    return emitter->temporaries.items[emitter->temporaries_in_use++];
}

Instruction *emitter_add(Emitter *emitter, Opcode opcode, Destination result, const Operand *operands,
                         uint32_t count)
{
    if (emitter->unreachable)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        LIST_PUSH(&emitter->operands, operands[i]);
    LIST_PUSH(&emitter->instructions, (Instruction){.opcode = opcode,
                                                    .inbounds = emitter->inbounds,
                                                    .line = emitter->line,
                                                    .result = result,
                                                    .count = count});
    emitter->unreachable = opcode == OP_JUMP || opcode == OP_RETURN;
    return &emitter->instructions.items[emitter->instructions.count - 1];
}

void emitter_add_intrinsic(Emitter *emitter, IntrinsicId intrinsic, Destination result,
                           const Operand *operands, uint32_t count)
{
    Instruction *instruction = emitter_add(emitter, OP_INTRINSIC, result, operands, count);
    if (instruction)
        instruction->intrinsic = intrinsic;
}

void emitter_move(Emitter *emitter, Destination result, Operand value)
{
    if (result != DROP && (result != value || emitter->slot_names.items[result]))
        emitter_add(emitter, OP_MOVE, result, &value, 1);
}

static void link_jump(const Emitter *emitter, Instruction *jump, Label *label)
{
    if (jump) {
        jump->target = label->last_jump;
        label->last_jump = emitter->instructions.count;
    }
}

void emitter_jump(Emitter *emitter, Opcode opcode, Label *label)
{
    link_jump(emitter, emitter_add(emitter, opcode, DROP, NULL, 0), label);
}

void emitter_jump_unless(Emitter *emitter, Operand condition, Label *label)
{
    link_jump(emitter, emitter_add(emitter, OP_BRANCH, DROP, &condition, 1), label);
}

void emitter_place(Emitter *emitter, Label *label)
{
    while (label->last_jump) {
        Instruction *jump = &emitter->instructions.items[label->last_jump - 1];
        label->last_jump = jump->target;
        jump->target = emitter->instructions.count;
        emitter->unreachable = false;
    }
}

Code *emitter_finish(Emitter *emitter)
{
    const Routine *routine = emitter->routine;
    const Operand *operands = emitter->operands.items;
    for (uint32_t i = 0; i < emitter->instructions.count; i++) {
        emitter->instructions.items[i].operands = operands;
        operands += emitter->instructions.items[i].count;
    }
    Code *code = HEAP_NEW(Code);
    *code = (Code){.name = routine->name,
                   .source = routine->context.source,
                   .line = routine->line,
                   .inlining = routine->inlining,
                   .parameter_count = routine->parameters.count,
                   .static_count = routine->statics.count,
                   .slot_count = emitter->slot_names.count,
                   .slot_names = emitter->slot_names.items,
                   .constants = emitter->constants.items,
                   .constant_count = emitter->constants.count,
                   .instructions = emitter->instructions.items,
                   .instruction_count = emitter->instructions.count};
    code_finish(code);
    return code;
}
