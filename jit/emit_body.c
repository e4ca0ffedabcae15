/* The blocks and instructions of one instance. */
#include "jit/emit_handler.h"

typedef struct {
    Emitter *emitter;
    const Code *code;
    const Compiled *compiled;
    const Block *blocks;
    LLVMMetadataRef scope;
    Site caller, site;
    Held *slots, *operands;
    Junction *junctions; /* by block */
    Junction returns;
    Catcher **catchers; /* by block */
    uint32_t *order, order_count;
    uint32_t *loop_end; /* by block: for the head of a loop, the position after it */
} Body;

enum { UNSEEN, OPEN, FINISHED };

static void order_from(Body *body, int32_t index, uint8_t *states)
{
    const Block *block = &body->blocks[index];
    states[index] = OPEN;
    const int32_t successors[] = {block->target, block->next};
    for (int i = 0; i < 2 && !step_ends_path(&body->compiled->steps[block->end - 1]); i++) {
        int32_t next = successors[i];
        if (next == NO_BLOCK || !body->compiled->block_slots[next])
            continue;
        if (states[next] == OPEN && block->end > body->loop_end[next])
            body->loop_end[next] = block->end;
        if (states[next] == UNSEEN)
            order_from(body, next, states);
    }
    states[index] = FINISHED;
    body->order[body->order_count++] = (uint32_t)index;
}

/* Postorder. Taking over a loop can start inside handlers, which are then entries too. */
static void order_blocks(Body *body)
{
    uint8_t *states = HEAP_ARRAY(uint8_t, body->compiled->flow->block_count);
    for (int32_t entry = (int32_t)body->compiled->entry_block; entry != NO_BLOCK;
         entry = body->blocks[entry].handler)
        if (states[entry] == UNSEEN)
            order_from(body, entry, states);
}

static Fact *needed_facts(const Body *body, int32_t block)
{
    Fact *facts = HEAP_ARRAY(Fact, body->code->slot_count);
    for (uint32_t i = 0; i < body->code->slot_count; i++)
        if (block_needs(&body->blocks[block], i))
            facts[i] = body->compiled->block_slots[block][i];
    return facts;
}

static const bool *varying_slots(const Body *body, uint32_t head)
{
    if (!body->loop_end[head])
        return NULL;
    /* Entered in the middle, a loop's head may also be reached through the loops around it. */
    bool whole = body->compiled->is_loop;
    bool *varying = HEAP_ARRAY(bool, body->code->slot_count);
    uint32_t end = whole ? body->code->instruction_count : body->loop_end[head];
    for (uint32_t i = whole ? 0 : body->blocks[head].first; i < end; i++)
        if (instruction_assigns(&body->code->instructions[i]))
            varying[body->code->instructions[i].result] = true;
    return varying;
}

static void go_to(Body *body, int32_t block)
{
    /* Inference may have found an edge impossible that the types at hand do not rule out. */
    if (!body->compiled->block_slots[block])
        return;
    Junction *junction = &body->junctions[block];
    if (junction->head)
        junction_enter(body->emitter, junction, body->slots, body->code->slot_count);
    else
        junction_arrive(body->emitter, junction, body->slots, body->code->slot_count);
}

static void enter_handler(Body *body, int32_t block)
{
    if (!body->catchers[block])
        body->catchers[block] = catcher_new(body->emitter, needed_facts(body, block), body->code->slot_count);
    Junction caught = {0};
    catcher_enter(body->emitter, body->catchers[block], body->slots, &caught);
    LLVMBasicBlockRef protected = llvm.GetInsertBlock(body->emitter->builder);
    Held *slots = body->slots;
    emit_move_to(body->emitter, caught.arrivals.items[0].block);
    body->slots = caught.arrivals.items[0].values;
    go_to(body, block);
    body->slots = slots;
    emit_move_to(body->emitter, protected);
}

static void enter_handlers_around(Body *body, int32_t block)
{
    int32_t handler = body->blocks[block].handler;
    if (handler != NO_BLOCK) {
        enter_handlers_around(body, handler);
        enter_handler(body, handler);
    }
}

static void assign(Body *body, const Block *block, int32_t slot, Held value)
{
    body->slots[slot] = value;
    for (int32_t handler = block->handler; handler != NO_BLOCK; handler = body->blocks[handler].handler)
        catcher_update(body->emitter, body->catchers[handler], (uint32_t)slot, value);
}

static bool read_operands(Body *body, const Instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->count; i++) {
        Operand operand = instruction->operands[i];
        Held *slot = operand < 0 ? NULL : &body->slots[operand];
        if (slot && slot->defined) {
            emit_require(body->emitter, slot->defined, (void (*)(void))error_raise_undefined,
                         body->code->slot_names[operand]);
            slot->defined = NULL;
        }
        body->operands[i] = slot ? *slot : held_constant(code_constant(body->code, operand));
        if (body->operands[i].type == type_bottom)
            return false;
    }
    return true;
}

static Held read_global(Emitter *emitter, Binding *binding, Fact fact)
{
    if (fact.constant)
        return held_constant(fact.constant);
    LLVMValueRef value = emit_load(emitter, emitter->pointer, emit_address(emitter, (void *)&binding->value),
                                   emit_region(emitter, REGION_GLOBALS));
    llvm.SetOrdering(value, LLVMAtomicOrderingMonotonic);
    if (binding->kind == BINDING_VARIABLE) {
        emit_require(emitter, llvm.BuildIsNotNull(emitter->builder, value, ""),
                     (void (*)(void))binding_raise_undefined, binding);
        return held_box(fact.type, value);
    }
    return held_box(fact.type,
                    CALL_C(emitter, binding_get, emitter->pointer, CALL_ANY, emit_address(emitter, binding)));
}

static Held compute(Body *body, const Instruction *instruction, const Step *step)
{
    Emitter *emitter = body->emitter;
    const Held *operands = body->operands;
    switch (instruction->opcode) {
    case OP_MOVE:
        return operands[0];
    case OP_GET_GLOBAL:
        return read_global(emitter, operands[0].constant, step->result);
    case OP_SET_GLOBAL:
        CALL_C(emitter, binding_set, emitter->none, CALL_ANY, emit_box(emitter, operands[0]),
               emit_box(emitter, operands[1]));
        return held_constant(value_nothing);
    case OP_LEAVE:
        emit_call(emitter, emit_address(emitter, (const void *)handler_leave), emitter->none, NULL, 0,
                  CALL_ANY);
        return held_constant(value_nothing);
    case OP_CALL:
    case OP_APPLY:
    case OP_INTRINSIC:
        return emit_step(emitter, instruction, step, operands, body->site);
    default:
        return held_constant(value_nothing);
    }
}

static _Noreturn void raise_not_bool(Value value)
{
    error_raise_type("if", type_bool, value);
}

static void branch(Body *body, const Block *block, Held condition)
{
    Emitter *emitter = body->emitter;
    if (condition.type != type_bool) {
        LLVMBasicBlockRef failure = emit_if(emitter, emit_isa(emitter, condition, type_bool));
        LLVMBasicBlockRef success = llvm.GetInsertBlock(emitter->builder);
        emit_move_to(emitter, failure);
        CALL_C(emitter, raise_not_bool, emitter->none, CALL_RAISES, emit_box(emitter, condition));
        emit_move_to(emitter, success);
        if (!types_may_overlap(condition.type, type_bool))
            return;
    }
    LLVMValueRef truth = emit_leaves(emitter, condition, type_bool)[0];
    if (known_bit(truth) >= 0) {
        go_to(body, known_bit(truth) ? block->next : block->target);
        return;
    }
    LLVMBasicBlockRef otherwise = emit_if(emitter, truth);
    go_to(body, block->next);
    emit_move_to(emitter, otherwise);
    go_to(body, block->target);
}

static void leave_block(Body *body, const Block *block, const Instruction *last)
{
    if (last->opcode == OP_RETURN) {
        junction_add(body->emitter, &body->returns, body->operands[0]);
    } else if (last->opcode == OP_BRANCH) {
        branch(body, block, body->operands[0]);
    } else if (last->opcode == OP_JUMP) {
        go_to(body, block->target);
    } else {
        if (last->opcode == OP_ENTER)
            enter_handler(body, block->target);
        go_to(body, block->next);
    }
}

static bool takes_callers_inbounds(const Code *code, const Instruction *instruction)
{
    return code->source->library || code->inlining == INLINE_WITH_INBOUNDS ||
           (instruction->opcode == OP_INTRINSIC && instruction->intrinsic == INTRINSIC_checks_bounds);
}

/* False if the path ends there. */
static bool emit_instruction(Body *body, const Block *block, uint32_t position)
{
    Emitter *emitter = body->emitter;
    const Instruction *instruction = &body->code->instructions[position];
    const Step *step = &body->compiled->steps[position];
    body->site.location = debug_locate(emitter, instruction->line, body->scope, body->caller.location);
    body->site.inbounds =
        instruction->inbounds || (body->caller.inbounds && takes_callers_inbounds(body->code, instruction));
    Held result = {.type = type_bottom, .defined = emit_bit(emitter, false)};
    if (instruction->opcode != OP_UNDEFINE) {
        if (!read_operands(body, instruction))
            return false;
        result = compute(body, instruction, step);
        if (result.type == type_bottom || step_ends_path(step))
            return false;
    }
    if (instruction_assigns(instruction))
        assign(body, block, instruction->result, result);
    return true;
}

static void emit_basic_block(Body *body, uint32_t index)
{
    const Block *block = &body->blocks[index];
    Emitter *emitter = body->emitter;
    debug_locate(emitter, body->code->instructions[block->first].line, body->scope, body->caller.location);
    body->slots = junction_close(emitter, &body->junctions[index], needed_facts(body, (int32_t)index),
                                 varying_slots(body, index), body->code->slot_count);
    body->site.cold = body->caller.cold || body->compiled->cold[index];
    emitter->has_loop |= body->loop_end[index] != 0;
    emitter->instruction_count += block->end - block->first;
    for (uint32_t i = block->first; i < block->end; i++)
        if (!emit_instruction(body, block, i))
            return;
    leave_block(body, block, &body->code->instructions[block->end - 1]);
}

Held emit_body(Emitter *emitter, const Instance *instance, Held *slots, LLVMMetadataRef scope, Site site)
{
    const Compiled *compiled = instance->compiled;
    uint32_t count = compiled->flow->block_count;
    Body body = {.emitter = emitter,
                 .code = instance->code,
                 .compiled = compiled,
                 .blocks = compiled->flow->blocks,
                 .scope = scope,
                 .caller = site,
                 .site = {.depth = site.depth + 1},
                 .slots = slots,
                 .operands = HEAP_ARRAY(Held, instance->code->most_operands),
                 .junctions = HEAP_ARRAY(Junction, count),
                 .catchers = HEAP_ARRAY(Catcher *, count),
                 .order = HEAP_ARRAY(uint32_t, count),
                 .loop_end = HEAP_ARRAY(uint32_t, count)};
    order_blocks(&body);
    enter_handlers_around(&body, (int32_t)compiled->entry_block);
    go_to(&body, (int32_t)compiled->entry_block);
    for (uint32_t i = body.order_count; i--;)
        if (body.junctions[body.order[i]].arrivals.count)
            emit_basic_block(&body, body.order[i]);
    return junction_result(emitter, &body.returns, compiled->result);
}
