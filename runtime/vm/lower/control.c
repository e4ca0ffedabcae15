/* Emits branches, loops and exception handlers, and the ways out of them. */
#include "runtime/vm/code.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/emitter.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A `break` or `continue`, or with no loop a `return`. */
typedef struct {
    struct Control *loop;
    Label *label;
    Operand value;
} Exit;

/* A construct that is open, and that has work to do when code leaves it early. */
typedef struct Control {
    enum { CONTROL_LOOP, CONTROL_TRY, CONTROL_HANDLING, CONTROL_TRY_FINALLY } kind;
    struct Control *outer;
    bool is_inner_loop;
    Label next, done;  /* of a loop; `done` is also the start of a clean-up */
    Operand thrown;    /* CONTROL_HANDLING: the exception that was being handled before */
    int32_t way, kept; /* CONTROL_TRY_FINALLY: how the body was left, and the value to return */
    LIST(Exit) exits;  /* CONTROL_TRY_FINALLY: those that go on after the clean-up */
} Control;

/* The ways of leaving the body of a `finally`. The exits are numbered on from the last. */
enum { WAY_NORMAL, WAY_RAISED, WAY_FIRST_EXIT };

/* ---- Conditions ---- */

static void emit_branch(Emitter *emitter, const Node *condition, bool when, Label *label);

/* An operand equal to `decisive` settles the whole. */
static void emit_logical_branch(Emitter *emitter, const Node *node, bool when, Label *label)
{
    bool decisive = node->kind == NODE_OR;
    Label settled = {0};
    for (uint32_t i = 0; i + 1 < node->count; i++)
        emit_branch(emitter, node->children[i], decisive, when == decisive ? label : &settled);
    emit_branch(emitter, node_last(node), when, label);
    emitter_place(emitter, &settled);
}

static void emit_test(Emitter *emitter, const Node *condition, bool when, Label *label)
{
    Label otherwise = {0};
    emitter_jump_unless(emitter, emit_operand(emitter, condition), when ? &otherwise : label);
    if (when)
        emitter_jump(emitter, OP_JUMP, label);
    emitter_place(emitter, &otherwise);
}

/* Jumps if the condition is `when`. */
static void emit_branch(Emitter *emitter, const Node *condition, bool when, Label *label)
{
    thread_check_stack();
    uint32_t line = emitter->line, in_use = emitter->temporaries_in_use;
    emitter_take_line(emitter, condition);
    if (condition->kind == NODE_NOT)
        emit_branch(emitter, condition->children[0], !when, label);
    else if (condition->kind == NODE_AND || condition->kind == NODE_OR)
        emit_logical_branch(emitter, condition, when, label);
    else if (condition->kind == NODE_BLOCK && condition->count > 0)
        emit_branch(emitter, emit_leading_statements(emitter, condition), when, label);
    else if (condition->kind == NODE_CONSTANT && condition->value == box_bool(when))
        emitter_jump(emitter, OP_JUMP, label);
    else if (condition->kind != NODE_CONSTANT || condition->value != box_bool(!when))
        emit_test(emitter, condition, when, label);
    emitter->line = line;
    emitter->temporaries_in_use = in_use;
}

void emit_conditional(Emitter *emitter, const Node *node, Destination destination)
{
    Label done = {0};
    bool has_else = node->count % 2 == 1;
    for (uint32_t i = 0; i + 1 < node->count; i += 2) {
        Label next = {0};
        emit_branch(emitter, node->children[i], false, &next);
        emit_node(emitter, node->children[i + 1], destination);
        if (i + 2 < node->count || destination != DROP)
            emitter_jump(emitter, OP_JUMP, &done);
        emitter_place(emitter, &next);
    }
    if (has_else)
        emit_node(emitter, node_last(node), destination);
    else if (destination != DROP)
        emit_value(emitter, destination, emitter_constant(emitter, value_nothing));
    emitter_place(emitter, &done);
}

/* The last operand is the value, and need not be a Bool. */
void emit_logical(Emitter *emitter, const Node *node, Destination destination)
{
    bool decisive = node->kind == NODE_OR;
    Label settled = {0}, done = {0};
    for (uint32_t i = 0; i + 1 < node->count; i++)
        emit_branch(emitter, node->children[i], decisive, &settled);
    emit_node(emitter, node_last(node), destination);
    if (destination != DROP)
        emitter_jump(emitter, OP_JUMP, &done);
    emitter_place(emitter, &settled);
    if (destination != DROP)
        emit_value(emitter, destination, emitter_constant(emitter, box_bool(decisive)));
    emitter_place(emitter, &done);
}

/* ---- Leaving early ---- */

static void emit_inside(Emitter *emitter, Control *control, const Node *node, Destination destination)
{
    control->outer = emitter->control;
    emitter->control = control;
    emit_node(emitter, node, destination);
    emitter->control = control->outer;
}

static void emit_leave(Emitter *emitter)
{
    emitter_add(emitter, OP_LEAVE, DROP, NULL, 0);
}

static void set_way(Emitter *emitter, const Control *control, uint32_t way)
{
    emitter_move(emitter, control->way, emitter_constant(emitter, box_int(way)));
}

/* The exit goes on from the end of the clean-up. */
static void emit_detour(Emitter *emitter, Control *control, Exit exit)
{
    uint32_t index = 0;
    while (index < control->exits.count && control->exits.items[index].label != exit.label)
        index++;
    if (!exit.loop)
        emitter_move(emitter, control->kept, exit.value);
    exit.value = control->kept;
    if (index == control->exits.count)
        LIST_PUSH(&control->exits, exit);
    set_way(emitter, control, WAY_FIRST_EXIT + index);
    emit_leave(emitter);
    emitter_jump(emitter, OP_JUMP, &control->done);
}

static void emit_exit(Emitter *emitter, Exit exit)
{
    for (Control *control = emitter->control; control != exit.loop; control = control->outer) {
        if (control->kind == CONTROL_TRY) {
            emit_leave(emitter);
        } else if (control->kind == CONTROL_HANDLING) {
            emitter_add_intrinsic(emitter, INTRINSIC_set_thrown, DROP, &control->thrown, 1);
        } else if (control->kind == CONTROL_TRY_FINALLY) {
            emit_detour(emitter, control, exit);
            return;
        }
    }
    if (exit.loop)
        emitter_jump(emitter, OP_JUMP, exit.label);
    else
        emitter_add(emitter, OP_RETURN, DROP, &exit.value, 1);
}

void emit_return(Emitter *emitter, Operand value)
{
    emit_exit(emitter, (Exit){.value = value});
}

void emit_loop_exit(Emitter *emitter, const Node *node)
{
    bool breaks = node->kind == NODE_BREAK;
    Control *loop = emitter->control;
    while (loop->kind != CONTROL_LOOP || (breaks && loop->is_inner_loop))
        loop = loop->outer;
    emit_exit(emitter, (Exit){.loop = loop, .label = breaks ? &loop->done : &loop->next});
}

/* ---- Loops and handlers ---- */

void emit_loop(Emitter *emitter, const Node *node)
{
    Control loop = {
        .kind = CONTROL_LOOP, .outer = emitter->control, .is_inner_loop = node->flags & NODE_INNER_LOOP};
    uint32_t top = emitter->instructions.count;
    emitter->control = &loop;
    emit_branch(emitter, node->children[0], false, &loop.done);
    emit_node(emitter, node->children[1], DROP);
    emitter_place(emitter, &loop.next);
    emit_node(emitter, node->children[2], DROP);
    emitter->control = loop.outer;
    Instruction *back = emitter_add(emitter, OP_JUMP, DROP, NULL, 0);
    if (back)
        back->target = top;
    emitter_place(emitter, &loop.done);
}

static Operand emit_thrown(Emitter *emitter)
{
    int32_t slot = emitter_temporary(emitter);
    emitter_add_intrinsic(emitter, INTRINSIC_thrown, slot, NULL, 0);
    return slot;
}

/* The real destination is written only when nothing is left to run. */
static Destination interim(Emitter *emitter, Destination destination)
{
    return destination < 0 ? destination : emitter_temporary(emitter);
}

void emit_catch(Emitter *emitter, const Node *node, Destination destination)
{
    const Node *otherwise = node->children[2];
    Destination result = interim(emitter, destination);
    Control trying = {.kind = CONTROL_TRY},
            handling = {.kind = CONTROL_HANDLING, .thrown = emit_thrown(emitter)};
    Label handler = {0}, done = {0};
    emitter_jump(emitter, OP_ENTER, &handler);
    emit_inside(emitter, &trying, node->children[0], otherwise->kind == NODE_ABSENT ? result : DROP);
    emit_leave(emitter);
    if (otherwise->kind != NODE_ABSENT)
        emit_node(emitter, otherwise, result);
    emitter_jump(emitter, OP_JUMP, &done);

    emitter_place(emitter, &handler);
    emit_inside(emitter, &handling, node->children[1], result);
    emitter_add_intrinsic(emitter, INTRINSIC_set_thrown, DROP, &handling.thrown, 1);
    emitter_place(emitter, &done);
    if (result >= 0)
        emitter_move(emitter, destination, result);
}

static void skip_unless_way(Emitter *emitter, const Control *control, uint32_t way, Label *label)
{
    int32_t test = emitter_temporary(emitter);
    emitter_add_intrinsic(emitter, INTRINSIC_identical, test,
                          (Operand[]){control->way, emitter_constant(emitter, box_int(way))}, 2);
    emitter_jump_unless(emitter, test, label);
    emitter->temporaries_in_use--;
}

/* The clean-up is written once. Each way into it leaves a number, which says how to go on. */
void emit_finally(Emitter *emitter, const Node *node, Destination destination)
{
    Destination result = destination == DROP ? DROP : emitter_temporary(emitter);
    Control trying = {.kind = CONTROL_TRY_FINALLY, .way = emitter_temporary(emitter)};
    trying.kept = emitter_temporary(emitter);
    int32_t raised = emitter_temporary(emitter);
    Control handling = {.kind = CONTROL_HANDLING, .thrown = emit_thrown(emitter)};
    Label handler = {0}, next = {0};
    emitter_add(emitter, OP_UNDEFINE, trying.kept, NULL, 0);
    emitter_add(emitter, OP_UNDEFINE, raised, NULL, 0);
    emitter_jump(emitter, OP_ENTER, &handler);
    emit_inside(emitter, &trying, node->children[0], result);
    set_way(emitter, &trying, WAY_NORMAL);
    emit_leave(emitter);
    emitter_jump(emitter, OP_JUMP, &trying.done);

    emitter_place(emitter, &handler);
    if (result != DROP)
        emitter_add(emitter, OP_UNDEFINE, result, NULL, 0);
    emitter_add_intrinsic(emitter, INTRINSIC_thrown, raised, NULL, 0);
    set_way(emitter, &trying, WAY_RAISED);
    emitter_place(emitter, &trying.done);
    emit_inside(emitter, &handling, node->children[1], DROP);

    skip_unless_way(emitter, &trying, WAY_RAISED, &next);
    emitter_add_intrinsic(emitter, INTRINSIC_rethrow, DROP, &raised, 1);
    for (uint32_t i = 0; i < trying.exits.count; i++) {
        emitter_place(emitter, &next);
        skip_unless_way(emitter, &trying, WAY_FIRST_EXIT + i, &next);
        emit_exit(emitter, trying.exits.items[i]);
    }
    emitter_place(emitter, &next);
    if (result != DROP)
        emit_value(emitter, destination, result);
}
