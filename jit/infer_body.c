/* Abstract interpretation of one instance's code. */
#include "jit/infer.h"

#include "runtime/vm/layout.h"

#include <string.h>

/* A block whose facts keep changing has them all given up. */
enum { VISIT_LIMIT = 40 };

/* A slot holds a Bool that says something of another slot. */
typedef struct {
    int32_t truth, subject;
    Type *if_true, *if_false;
} Condition;

typedef struct {
    Instance *instance;
    const Code *code;
    Compiled *compiled;
    const Flow *flow;
    bool *pending;
    uint8_t *visits;
    Fact *slots, *operands;
    Condition condition;
    Fact result;
} Pass;

static void widen_slot(Pass *pass, int32_t block, uint32_t slot, Fact fact)
{
    Fact *known = &pass->compiled->block_slots[block][slot];
    if (!block_needs(&pass->flow->blocks[block], slot) || !fact_widen(known, fact))
        return;
    if (pass->visits[block] >= VISIT_LIMIT)
        fact_widen(known, fact_of_type(type_any));
    pass->pending[block] = true;
}

static void flow_into(Pass *pass, int32_t block)
{
    Fact **known = &pass->compiled->block_slots[block];
    if (!*known) {
        *known = heap_copy(pass->slots, pass->code->slot_count * sizeof(Fact));
        pass->pending[block] = true;
        return;
    }
    for (uint32_t i = 0; i < pass->code->slot_count; i++)
        widen_slot(pass, block, i, pass->slots[i]);
}

/* A handler may find any value that the slot has had since it was entered. */
static void assign(Pass *pass, const Block *block, int32_t slot, Fact fact)
{
    pass->slots[slot] = fact;
    for (int32_t handler = block->handler; handler != NO_BLOCK; handler = pass->flow->blocks[handler].handler)
        widen_slot(pass, handler, (uint32_t)slot, fact);
}

/* False if an operand is surely undefined. */
static bool read_operands(Pass *pass, const Instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->count; i++) {
        Operand operand = instruction->operands[i];
        if (operand >= 0)
            pass->slots[operand].maybe_undefined = false;
        pass->operands[i] =
            operand >= 0 ? pass->slots[operand] : fact_of_value(code_constant(pass->code, operand));
        if (pass->operands[i].type == type_bottom)
            return false;
    }
    return true;
}

Value infer_global(Instance *caller, Binding *binding)
{
    Value value = binding_constant(binding);
    if (caller && binding->kind != BINDING_VARIABLE)
        dependents_add(&binding->dependents, caller);
    return value;
}

static Fact global_fact(Instance *instance, Binding *binding)
{
    Value value = infer_global(instance, binding);
    if (value)
        return fact_of_value(value);
    /* Not fact_of_type, whose constant would say that the variable is surely assigned. */
    return (Fact){.type = binding->declared_type ? binding->declared_type : type_any};
}

static Step infer_apply(Instance *instance, const Fact *tuples, size_t count)
{
    Fact arguments[ARGUMENT_LIMIT] = {tuples[0]};
    size_t total = 1;
    for (size_t i = 1; i < count; i++) {
        Type *tuple = tuples[i].type;
        if (!type_is_fixed_tuple(tuple) || total + tuple->count > ARGUMENT_LIMIT)
            return (Step){.result = fact_of_type(type_any)};
        for (uint32_t j = 0; j < tuple->count; j++)
            arguments[total++] = tuples[i].constant ? fact_of_value(field_get(tuples[i].constant, j))
                                                    : fact_of_type(tuple->parameters[j]);
    }
    return infer_call(instance, arguments, total);
}

static Step infer_step(Pass *pass, const Instruction *instruction)
{
    const Fact *operands = pass->operands;
    if (!read_operands(pass, instruction))
        return (Step){.result = fact_of_type(type_bottom)};
    switch (instruction->opcode) {
    case OP_UNDEFINE:
        return (Step){.result = {type_bottom, NULL, true}};
    case OP_GET_GLOBAL:
        return (Step){.result = global_fact(pass->instance, operands[0].constant)};
    case OP_CALL:
        return infer_call(pass->instance, operands, instruction->count);
    case OP_APPLY:
        return infer_apply(pass->instance, operands, instruction->count);
    case OP_INTRINSIC:
        pass->compiled->changes_world |=
            code_redefines_at(pass->code, (uint32_t)(instruction - pass->code->instructions));
        return infer_intrinsic_call(pass->instance, instruction->intrinsic, operands, instruction->count);
    case OP_MOVE:
    case OP_BRANCH:
    case OP_RETURN:
        return (Step){.result = operands[0]};
    default:
        return (Step){.result = fact_of_value(value_nothing)};
    }
}

/* The intrinsic that an instruction comes down to, with the same operands in the same order after any
 * function; INTRINSIC_COUNT if there is none. */
static IntrinsicId plain_intrinsic(const Instruction *instruction, const Step *step)
{
    if (instruction->opcode == OP_INTRINSIC)
        return instruction->intrinsic;
    const Instance *callee = step->case_count == 1 ? step->cases[0].callee : NULL;
    const Instruction *forwarded = callee && callee->code ? callee->code->forwarded : NULL;
    if (!forwarded || forwarded->count != instruction->count - 1 || callee->method->variadic)
        return INTRINSIC_COUNT;
    for (uint32_t i = 0; i < forwarded->count; i++)
        if (forwarded->operands[i] != (Operand)i + 1)
            return INTRINSIC_COUNT;
    return forwarded->intrinsic;
}

static void update_condition(Pass *pass, const Instruction *instruction, const Step *step)
{
    Condition *condition = &pass->condition;
    bool is_call = instruction->opcode == OP_CALL || instruction->opcode == OP_INTRINSIC;
    IntrinsicId id = is_call ? plain_intrinsic(instruction, step) : INTRINSIC_COUNT;
    bool of_truth = instruction->count && condition->truth != NO_SLOT &&
                    instruction->operands[instruction->count - 1] == condition->truth;
    if (of_truth && instruction->opcode == OP_MOVE) {
        condition->truth = instruction->result;
    } else if (of_truth && id == INTRINSIC_bit_not) {
        *condition =
            (Condition){instruction->result, condition->subject, condition->if_false, condition->if_true};
    } else if (is_call && step->result.type == type_bool) {
        Implication implied = infer_implication(step, id, pass->operands, instruction->count);
        if (implied.subject >= 0 && instruction->operands[implied.subject] >= 0)
            *condition = (Condition){instruction->result, instruction->operands[implied.subject],
                                     implied.if_true, implied.if_false};
        else if (instruction->result == condition->truth)
            condition->truth = NO_SLOT;
    } else if (instruction->result == condition->truth) {
        condition->truth = NO_SLOT;
    }
    if (instruction->result == condition->subject)
        condition->truth = NO_SLOT;
}

static void take_side(Pass *pass, int32_t block, Operand truth, Type *implied)
{
    if (truth < 0 || truth != pass->condition.truth) {
        flow_into(pass, block);
        return;
    }
    Fact *subject = &pass->slots[pass->condition.subject], whole = *subject;
    *subject = fact_narrowed(whole, implied);
    if (subject->type != type_bottom)
        flow_into(pass, block);
    *subject = whole;
}

static void leave_block(Pass *pass, const Block *block, const Instruction *last, Fact operand)
{
    if (last->opcode == OP_RETURN) {
        fact_widen(&pass->result, operand);
    } else if (last->opcode != OP_BRANCH) {
        if (block->target != NO_BLOCK)
            flow_into(pass, block->target);
        if (block->next != NO_BLOCK)
            flow_into(pass, block->next);
    } else if (types_may_overlap(operand.type, type_bool)) {
        if (operand.constant != value_false)
            take_side(pass, block->next, last->operands[0], pass->condition.if_true);
        if (operand.constant != value_true)
            take_side(pass, block->target, last->operands[0], pass->condition.if_false);
    }
}

static void visit(Pass *pass, uint32_t index)
{
    const Block *block = &pass->flow->blocks[index];
    Step *steps = pass->compiled->steps;
    pass->pending[index] = false;
    pass->visits[index] += pass->visits[index] < VISIT_LIMIT;
    pass->condition = (Condition){.truth = NO_SLOT, .subject = NO_SLOT};
    memcpy(pass->slots, pass->compiled->block_slots[index], pass->code->slot_count * sizeof(Fact));
    memset(steps + block->first, 0, (block->end - block->first) * sizeof *steps);
    for (uint32_t i = block->first; i < block->end; i++) {
        const Instruction *instruction = &pass->code->instructions[i];
        steps[i] = infer_step(pass, instruction);
        if (step_ends_path(&steps[i]))
            return;
        if (instruction_assigns(instruction)) {
            update_condition(pass, instruction, &steps[i]);
            assign(pass, block, instruction->result, steps[i].result);
        }
    }
    leave_block(pass, block, &pass->code->instructions[block->end - 1], steps[block->end - 1].result);
}

Fact infer_body(Instance *instance)
{
    Compiled *compiled = instance->compiled;
    const Code *code = instance->code;
    const Flow *flow = compiled->flow;
    compiled->block_slots = HEAP_ARRAY(Fact *, flow->block_count);
    compiled->steps = HEAP_ARRAY(Step, code->instruction_count);
    Pass pass = {.instance = instance,
                 .code = code,
                 .compiled = compiled,
                 .flow = flow,
                 .pending = HEAP_ARRAY(bool, flow->block_count),
                 .visits = HEAP_ARRAY(uint8_t, flow->block_count),
                 .slots = heap_copy(compiled->entry_slots, code->slot_count * sizeof(Fact)),
                 .operands = HEAP_ARRAY(Fact, code->most_operands),
                 .result = fact_of_type(type_bottom)};
    for (int32_t block = (int32_t)compiled->entry_block; block != NO_BLOCK;
         block = flow->blocks[block].handler)
        flow_into(&pass, block);
    /* Going back to a loop's head at once keeps the code after it from seeing early guesses. */
    for (uint32_t i = 0; i < flow->block_count; i++) {
        if (!pass.pending[i])
            continue;
        visit(&pass, i);
        const Block *block = &flow->blocks[i];
        if (block->target != NO_BLOCK && (uint32_t)block->target <= i && pass.pending[block->target])
            i = (uint32_t)block->target - 1;
    }
    return pass.result;
}
