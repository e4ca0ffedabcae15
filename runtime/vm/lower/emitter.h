/* What the files of the third pass share: instructions, slots, constants and labels. */
#ifndef LAPSE_VM_LOWER_EMITTER_H
#define LAPSE_VM_LOWER_EMITTER_H

#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/context.h"

/* Where a value goes: a slot, or one of these. The slot is written last of all, so an expression may
 * read it, or use it as a temporary, on the way. */
typedef int32_t Destination;
enum { DROP = NO_SLOT, RETURN = -2 };

/* The target of forward jumps. Until it is placed, they are linked through their own targets. */
typedef struct {
    uint32_t last_jump; /* from 1 */
} Label;

typedef struct {
    Routine *routine;
    LIST(Instruction) instructions;
    LIST(Operand) operands; /* of all the instructions, in order */
    LIST(Operand) pending;  /* a stack of operands whose instruction is still to come */
    LIST(Value) constants;
    NameList slot_names;
    LIST(int32_t) temporaries; /* used as a stack */
    uint32_t temporaries_in_use;
    uint32_t line;
    bool inbounds;
    bool unreachable; /* nothing is written until a label in use is placed */
    struct Control *control;
} Emitter;

/* ---- emitter.c ---- */

Emitter emitter_start(Routine *routine);
Operand emitter_constant(Emitter *emitter, Value value);
int32_t emitter_new_slot(Emitter *emitter, Symbol *name);
/* Stays in use until the caller restores `temporaries_in_use`. */
int32_t emitter_temporary(Emitter *emitter);

/* The destination of these is never RETURN. Null if the place is unreachable. */
Instruction *emitter_add(Emitter *emitter, Opcode opcode, Destination result, const Operand *operands,
                         uint32_t count);
void emitter_add_intrinsic(Emitter *emitter, IntrinsicId intrinsic, Destination result,
                           const Operand *operands, uint32_t count);
void emitter_take_line(Emitter *emitter, const Node *node);
void emitter_move(Emitter *emitter, Destination result, Operand value);

/* OP_JUMP or OP_ENTER */
void emitter_jump(Emitter *emitter, Opcode opcode, Label *label);
void emitter_jump_unless(Emitter *emitter, Operand condition, Label *label);
void emitter_place(Emitter *emitter, Label *label);
Code *emitter_finish(Emitter *emitter);

/* ---- emit.c ---- */

void emit_node(Emitter *emitter, const Node *node, Destination destination);
/* The result may be a variable's own slot, or a temporary that it leaves in use. */
Operand emit_operand(Emitter *emitter, const Node *node);
/* Like emitter_move, for any destination. */
void emit_value(Emitter *emitter, Destination destination, Operand value);
/* Emits all but the last statement, and gives that. Leaves what they hold in use. */
const Node *emit_leading_statements(Emitter *emitter, const Node *block);

/* ---- control.c ---- */

void emit_conditional(Emitter *emitter, const Node *node, Destination destination);
void emit_logical(Emitter *emitter, const Node *node, Destination destination);
void emit_loop(Emitter *emitter, const Node *node);
void emit_catch(Emitter *emitter, const Node *node, Destination destination);
void emit_finally(Emitter *emitter, const Node *node, Destination destination);
void emit_loop_exit(Emitter *emitter, const Node *node);
void emit_return(Emitter *emitter, Operand value);

/* ---- closures.c ---- */

void emit_scope_entry(Emitter *emitter, const Scope *scope);
void emit_boxed_read(Emitter *emitter, const Node *node, Destination destination);
void emit_closure(Emitter *emitter, const Closure *closure, Destination destination);
void emit_method(Emitter *emitter, Routine *routine, Destination destination);

#endif
