/* The control-flow graph of lowered code, and which slots are live in it. */
#ifndef LAPSE_JIT_FLOW_H
#define LAPSE_JIT_FLOW_H

#include "runtime/vm/code.h"

enum { NO_BLOCK = -1 };

/* A block ends at a jump, a return, or a change of handler. */
typedef struct {
    uint32_t first, end;
    int32_t next, target; /* where it falls through to and where it jumps to; an OP_ENTER's is its handler */
    int32_t handler;      /* the innermost in force */
    uint64_t *live;       /* on entry, a bit for each slot */
} Block;

typedef struct {
    Block *blocks;
    uint32_t block_count;
    int32_t *block_at; /* by position */
    bool has_handlers;
} Flow;

/* One of the blocks starts at the position `entry`. Null if the code is too large to be worth analysing. */
const Flow *flow_new(const Code *code, uint32_t entry);

static inline bool instruction_assigns(const Instruction *instruction)
{
    return instruction->result != NO_SLOT && instruction->opcode != OP_SET_GLOBAL &&
           instruction->opcode <= OP_INTRINSIC;
}

static inline bool block_needs(const Block *block, uint32_t slot)
{
    return block->live[slot / 64] >> slot % 64 & 1;
}

#endif
