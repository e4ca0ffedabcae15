#include "jit/flow.h"

#include <string.h>

/* Inference keeps a fact for each slot in each block, and LLVM's time grows faster than its input. */
enum { STATE_LIMIT = 1 << 21, INSTRUCTION_LIMIT = 30000, OPERAND_LIMIT = 2000 };

static bool has_target(const Instruction *instruction)
{
    return instruction->opcode == OP_JUMP || instruction->opcode == OP_BRANCH ||
           instruction->opcode == OP_ENTER;
}

static bool ends_block(const Instruction *instruction)
{
    return has_target(instruction) || instruction->opcode == OP_RETURN || instruction->opcode == OP_LEAVE;
}

static void find_blocks(Flow *flow, const Code *code, uint32_t entry)
{
    uint32_t count = code->instruction_count;
    bool *starts = HEAP_ARRAY(bool, count + 1);
    starts[0] = starts[entry] = true;
    for (uint32_t i = 0; i < count; i++) {
        starts[i + 1] |= ends_block(&code->instructions[i]);
        if (has_target(&code->instructions[i]))
            starts[code->instructions[i].target] = true;
    }
    flow->block_at = HEAP_ARRAY(int32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        flow->block_count += starts[i];
        flow->block_at[i] = (int32_t)flow->block_count - 1;
    }
    flow->block_at[count] = NO_BLOCK;
    flow->blocks = HEAP_ARRAY(Block, flow->block_count);
    for (uint32_t i = 0; i < count; i++) {
        Block *block = &flow->blocks[flow->block_at[i]];
        const Instruction *last = &code->instructions[i];
        block->first = starts[i] ? i : block->first;
        block->end = i + 1;
        block->next = last->opcode == OP_JUMP || last->opcode == OP_RETURN ? NO_BLOCK : flow->block_at[i + 1];
        block->target = has_target(last) ? flow->block_at[last->target] : NO_BLOCK;
        block->handler = NO_BLOCK;
    }
}

static void find_handlers(Flow *flow, const Code *code)
{
    bool *seen = HEAP_ARRAY(bool, flow->block_count);
    LIST(int32_t) pending = {0};
    LIST_PUSH(&pending, 0);
    seen[0] = true;
    while (pending.count) {
        const Block *block = &flow->blocks[pending.items[--pending.count]];
        Opcode last = code->instructions[block->end - 1].opcode;
        int32_t inside = block->handler;
        if (last == OP_ENTER) {
            flow->has_handlers = true;
            inside = block->target;
        } else if (last == OP_LEAVE) {
            inside = flow->blocks[block->handler].handler;
        }
        const int32_t successors[] = {block->target, block->next}, handlers[] = {block->handler, inside};
        for (int i = 0; i < 2; i++) {
            if (successors[i] != NO_BLOCK && !seen[successors[i]]) {
                seen[successors[i]] = true;
                flow->blocks[successors[i]].handler = handlers[i];
                LIST_PUSH(&pending, successors[i]);
            }
        }
    }
}

static void add_live(uint64_t *live, const Flow *flow, int32_t block, size_t words)
{
    for (size_t i = 0; block != NO_BLOCK && i < words; i++)
        live[i] |= flow->blocks[block].live[i];
}

static bool update_liveness(const Flow *flow, const Code *code, const Block *block, uint64_t *live,
                            size_t words)
{
    memset(live, 0, words * sizeof *live);
    add_live(live, flow, block->next, words);
    add_live(live, flow, block->target, words);
    for (uint32_t i = block->end; i-- > block->first;) {
        const Instruction *instruction = &code->instructions[i];
        if (instruction_assigns(instruction))
            live[instruction->result / 64] &= ~(UINT64_C(1) << instruction->result % 64);
        for (uint32_t j = 0; j < instruction->count; j++)
            if (instruction->operands[j] >= 0)
                live[instruction->operands[j] / 64] |= UINT64_C(1) << instruction->operands[j] % 64;
    }
    add_live(live, flow, block->handler, words);
    bool changed = memcmp(live, block->live, words * sizeof *live) != 0;
    memcpy(block->live, live, words * sizeof *live);
    return changed;
}

static void find_live_slots(Flow *flow, const Code *code)
{
    size_t words = code->slot_count / 64 + 1;
    uint64_t *all = HEAP_ARRAY(uint64_t, words * (flow->block_count + 1));
    for (uint32_t i = 0; i < flow->block_count; i++)
        flow->blocks[i].live = all + words * (i + 1);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = flow->block_count; i--;)
            changed |= update_liveness(flow, code, &flow->blocks[i], all, words);
    }
}

const Flow *flow_new(const Code *code, uint32_t entry)
{
    if (code->instruction_count > INSTRUCTION_LIMIT || code->most_operands > OPERAND_LIMIT)
        return NULL;
    Flow *flow = HEAP_NEW(Flow);
    find_blocks(flow, code, entry);
    if ((uint64_t)flow->block_count * code->slot_count > STATE_LIMIT)
        return NULL;
    find_handlers(flow, code);
    find_live_slots(flow, code);
    return flow;
}
