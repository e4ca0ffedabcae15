/* How large an analysed instance is, and whether to inline it. A unit is about one machine instruction. */
#include "jit/infer.h"

enum { CALL_COST = 8, DISPATCH_COST = 16, SMALL = 90, LARGEST_INLINED = 2000, SHORT_TUPLE = 8 };

/* The library's loops over such a tuple unroll, and then fold with the caller's constants. */
static bool takes_short_tuple(const Instance *callee)
{
    for (uint32_t i = 0; i < callee->count && callee->code->source->library; i++)
        if (type_is_fixed_tuple(callee->types[i]) && callee->types[i]->count <= SHORT_TUPLE)
            return true;
    return false;
}

bool infer_should_inline(const Instance *callee)
{
    const Compiled *compiled = callee->compiled;
    /* A handler's frame is resumed by longjmp, which its caller's values would not survive. */
    if (compiled->recursive || compiled->flow->has_handlers || callee->code->inlining == INLINE_NEVER)
        return false;
    if (callee->code->inlining != INLINE_IF_SMALL)
        return compiled->cost <= LARGEST_INLINED;
    return (!compiled->has_loop || takes_short_tuple(callee)) && compiled->cost <= SMALL;
}

static bool is_unhindered(const Compiled *compiled, int32_t successor, uint32_t index)
{
    return successor != NO_BLOCK && compiled->block_slots[successor] &&
           ((uint32_t)successor <= index || !compiled->cold[successor]);
}

static bool is_cold(const Instance *instance, uint32_t index)
{
    const Compiled *compiled = instance->compiled;
    const Block *block = &compiled->flow->blocks[index];
    if (step_ends_path(&compiled->steps[block->end - 1]))
        return true;
    return instance->code->instructions[block->end - 1].opcode != OP_RETURN &&
           !is_unhindered(compiled, block->next, index) && !is_unhindered(compiled, block->target, index);
}

static bool is_free(IntrinsicId id)
{
    return id == INTRINSIC_getfield || id == INTRINSIC_tuple || id == INTRINSIC_typeassert ||
           id == INTRINSIC_reinterpret || id == INTRINSIC_checks_bounds;
}

static void measure_intrinsic(Compiled *compiled, IntrinsicId id, const Case *outcome, bool forwarded)
{
    bool takes_object =
        id == INTRINSIC_getfield || id == INTRINSIC_setfield || id == INTRINSIC_load || id == INTRINSIC_store;
    Type *object = takes_object ? outcome->types[forwarded] : NULL;
    bool is_generic = object
                          ? !object->concrete && !type_is_fixed_tuple(object)
                          : (id == INTRINSIC_apply_type || id == INTRINSIC_new || id == INTRINSIC_closure) &&
                                !type_is_leaf(outcome->result.type);
    compiled->dispatch_count += is_generic;
    compiled->cost += is_generic ? DISPATCH_COST : !is_free(id);
}

static void measure_case(Compiled *compiled, const Instruction *instruction, const Case *outcome)
{
    const Instance *callee = outcome->callee;
    if (outcome->action == ACTION_INTRINSIC) {
        measure_intrinsic(compiled, callee ? callee->code->forwarded->intrinsic : instruction->intrinsic,
                          outcome, callee && callee->count > 1);
    } else if (outcome->action == ACTION_DISPATCH) {
        compiled->cost += DISPATCH_COST;
        compiled->dispatch_count++;
    } else if (outcome->action == ACTION_INVOKE && infer_should_inline(callee)) {
        compiled->cost += callee->compiled->cost;
        compiled->dispatch_count += callee->compiled->dispatch_count;
    } else if (outcome->action == ACTION_INVOKE) {
        compiled->cost += CALL_COST;
    }
}

static void measure_block(const Instance *instance, const Block *block)
{
    Compiled *compiled = instance->compiled;
    for (uint32_t i = block->first; i < block->end; i++) {
        const Instruction *instruction = &instance->code->instructions[i];
        const Step *step = &compiled->steps[i];
        compiled->has_loop |= instruction->opcode == OP_JUMP && instruction->target <= i;
        compiled->cost += instruction->opcode == OP_BRANCH && !step->result.constant;
        if (instruction->opcode == OP_APPLY && !step->case_count)
            measure_case(compiled, instruction, &(Case){.action = ACTION_DISPATCH});
        for (uint32_t j = 0; j < step->case_count; j++)
            if (step->cases[j].result.type != type_bottom)
                measure_case(compiled, instruction, &step->cases[j]);
    }
}

void infer_measure(const Instance *instance)
{
    Compiled *compiled = instance->compiled;
    compiled->cost = compiled->dispatch_count = 0;
    compiled->has_loop = false;
    compiled->cold = HEAP_ARRAY(bool, compiled->flow->block_count);
    for (uint32_t i = compiled->flow->block_count; i--;) {
        if (!compiled->block_slots[i])
            continue;
        const Block *block = &compiled->flow->blocks[i];
        compiled->cold[i] = is_cold(instance, i);
        if (compiled->cold[i])
            compiled->cost += (block->end - block->first) / 4;
        else
            measure_block(instance, block);
    }
}
