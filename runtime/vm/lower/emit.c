/* The third pass: from a resolved tree to instructions. This file has the expressions. */
#include "runtime/vm/code.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/emitter.h"
#include "runtime/vm/module.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void emit_value(Emitter *emitter, Destination destination, Operand value)
{
    if (destination == RETURN)
        emit_return(emitter, value);
    else
        emitter_move(emitter, destination, value);
}

/* The value if it can never change, and otherwise null. A program may redefine its own constants. */
static Value constant_value(const Node *node)
{
    if (node->kind == NODE_CONSTANT)
        return node->value;
    if (node->kind == NODE_BINDING)
        return node->binding->module->library ? binding_constant(node->binding) : NULL;
    if (node->kind != NODE_INTRINSIC || node->intrinsic != INTRINSIC_getfield ||
        node->children[0]->kind != NODE_BINDING || !node_is_constant(node->children[1], type_symbol))
        return NULL;
    Module *module = constant_value(node->children[0]);
    return module && type_of(module) == type_module && module->library
               ? binding_constant(module_binding(module, node->children[1]->name))
               : NULL;
}

static bool is_plain_variable(const Node *node)
{
    return node->kind == NODE_VARIABLE && !node->variable->boxed;
}

static Operand emit_to_temporary(Emitter *emitter, const Node *node)
{
    int32_t slot = emitter_temporary(emitter);
    emitter->temporaries_in_use--;
    emit_node(emitter, node, slot);
    return emitter_temporary(emitter);
}

Operand emit_operand(Emitter *emitter, const Node *node)
{
    Value constant = constant_value(node);
    if (constant)
        return emitter_constant(emitter, constant);
    if (node->kind == NODE_HELD)
        return node->hold->operand;
    if (is_plain_variable(node) && (node->flags & NODE_ALWAYS_DEFINED))
        return node->variable->slot;
    return emit_to_temporary(emitter, node);
}

/* A variable that what follows may assign to is copied. */
static Operand emit_stable_operand(Emitter *emitter, const Node *node, bool assignment_follows)
{
    return assignment_follows && node->kind == NODE_VARIABLE ? emit_to_temporary(emitter, node)
                                                             : emit_operand(emitter, node);
}

/* The index of the last child that may assign to a variable, or 0. */
static uint32_t last_assignment(const Node *node)
{
    uint32_t last = node->flags & NODE_ASSIGNS ? node->count : 0;
    while (last > 0 && !(node->children[last - 1]->flags & NODE_ASSIGNS))
        last--;
    return last > 0 ? last - 1 : 0;
}

static void emit_operation(Emitter *emitter, const Node *node, Opcode opcode, Destination destination)
{
    uint32_t mark = emitter->pending.count, last = last_assignment(node);
    for (uint32_t i = 0; i < node->count; i++) {
        /* A `where` variable never changes, and the instruction itself raises if it has no value. */
        const Node *child = node->children[i];
        Operand operand = is_plain_variable(child) && child->variable->kind == VARIABLE_STATIC
                              ? child->variable->slot
                              : emit_stable_operand(emitter, child, i < last);
        LIST_PUSH(&emitter->pending, operand);
    }
    const Operand *operands = node->count ? emitter->pending.items + mark : NULL;
    if (opcode == OP_INTRINSIC)
        emitter_add_intrinsic(emitter, node->intrinsic, destination, operands, node->count);
    else
        emitter_add(emitter, opcode, destination, operands, node->count);
    emitter->pending.count = mark;
}

static void emit_intrinsic(Emitter *emitter, const Node *node, Destination destination)
{
    if (node->intrinsic != INTRINSIC_tuple || destination != DROP) {
        emit_operation(emitter, node, OP_INTRINSIC, destination);
        return;
    }
    for (uint32_t i = 0; i < node->count; i++)
        emit_node(emitter, node->children[i], DROP);
}

/* Each call has two operands, but all of those in `a + b + c` are computed before the first call. */
static void emit_chain(Emitter *emitter, const Node *node, Destination destination)
{
    uint32_t in_use = emitter->temporaries_in_use, mark = emitter->pending.count,
             last = last_assignment(node);
    Operand total = emit_stable_operand(emitter, node->children[0], last > 0);
    for (uint32_t start = 1, end = 1; start < node->count; start = end) {
        do {
            Operand operand = emit_stable_operand(emitter, node->children[end + 1], end + 1 < last);
            LIST_PUSH(&emitter->pending, operand);
            end += 2;
        } while (end < node->count && (node->children[end]->flags & NODE_JOINS));
        Operand function = emit_operand(emitter, node->children[start]);
        for (uint32_t i = mark; i < emitter->pending.count; i++) {
            bool ends_run = i + 1 == emitter->pending.count;
            if (ends_run)
                emitter->temporaries_in_use = in_use;
            Destination result = ends_run && end == node->count ? destination
                                 : i == mark || ends_run        ? emitter_temporary(emitter)
                                                                : total;
            emitter_add(emitter, OP_CALL, result, (Operand[]){function, total, emitter->pending.items[i]}, 3);
            total = result;
        }
        emitter->pending.count = mark;
    }
}

static void emit_assignment(Emitter *emitter, const Node *node, Destination destination)
{
    const Node *target = node->children[0], *source = node->children[1];
    if (is_plain_variable(target)) {
        emit_node(emitter, source, target->variable->slot);
        emit_value(emitter, destination, target->variable->slot);
        return;
    }
    Operand value = emit_operand(emitter, source);
    if (target->kind == NODE_BINDING)
        emitter_add(emitter, OP_SET_GLOBAL, DROP,
                    (Operand[]){emitter_constant(emitter, target->binding), value}, 2);
    else
        emitter_add_intrinsic(
            emitter, INTRINSIC_setfield, DROP,
            (Operand[]){target->variable->slot, emitter_constant(emitter, box_int(1)), value}, 3);
    emit_value(emitter, destination, value);
}

/* Even a read whose value is dropped raises UndefVarError. */
static void emit_read(Emitter *emitter, const Node *node, Destination destination)
{
    if (node->kind == NODE_BINDING) {
        Operand binding = emitter_constant(emitter, node->binding);
        emitter_add(emitter, OP_GET_GLOBAL, destination, &binding, 1);
    } else if (node->variable->boxed) {
        emit_boxed_read(emitter, node, destination);
    } else {
        bool must_check = destination == DROP && !(node->flags & NODE_ALWAYS_DEFINED);
        emitter_move(emitter, must_check ? emitter_temporary(emitter) : destination, node->variable->slot);
    }
}

const Node *emit_leading_statements(Emitter *emitter, const Node *block)
{
    uint32_t last = last_assignment(block);
    for (uint32_t i = 0; i + 1 < block->count; i++) {
        const Node *statement = block->children[i];
        if (statement->kind != NODE_HOLD)
            emit_node(emitter, statement, DROP);
        else if (statement->flags & NODE_MUTABLE)
            statement->hold->operand = emit_to_temporary(emitter, statement->children[0]);
        else
            statement->hold->operand = emit_stable_operand(emitter, statement->children[0], i < last);
    }
    return node_last(block);
}

/* A node that is one instruction, or nearly. The destination is not RETURN. */
static void emit_simple(Emitter *emitter, const Node *node, Destination destination)
{
    switch (node->kind) {
    case NODE_BINDING:
    case NODE_VARIABLE:
        emit_read(emitter, node, destination);
        break;
    case NODE_CALL:
        emit_operation(emitter, node, OP_CALL, destination);
        break;
    case NODE_APPLY:
        emit_operation(emitter, node, OP_APPLY, destination);
        break;
    case NODE_INTRINSIC:
        emit_intrinsic(emitter, node, destination);
        break;
    case NODE_CHAIN:
        emit_chain(emitter, node, destination);
        break;
    case NODE_NOT:
        emitter_add_intrinsic(emitter, INTRINSIC_bit_not, destination,
                              (Operand[]){emit_operand(emitter, node->children[0])}, 1);
        break;
    case NODE_CLOSURE:
        emit_closure(emitter, node->closure, destination);
        break;
    case NODE_METHOD:
        emit_method(emitter, node->routine, destination);
        break;
    case NODE_REPLACE_HELD:
        emit_node(emitter, node->children[0], node->hold->operand);
        break;
    default:
        emitter_move(emitter, destination, emit_operand(emitter, node));
    }
}

static void emit_nothing(Emitter *emitter, Destination destination)
{
    if (destination != DROP)
        emit_value(emitter, destination, emitter_constant(emitter, value_nothing));
}

static void emit_inbounds(Emitter *emitter, const Node *node, Destination destination)
{
    bool outer = emitter->inbounds;
    emitter->inbounds = true;
    emit_node(emitter, node->children[0], destination);
    emitter->inbounds = outer;
}

static void emit_by_kind(Emitter *emitter, const Node *node, Destination destination)
{
    switch (node->kind) {
    case NODE_BLOCK:
        if (node->count > 0)
            emit_node(emitter, emit_leading_statements(emitter, node), destination);
        else
            emit_nothing(emitter, destination);
        break;
    case NODE_SCOPE:
        emit_scope_entry(emitter, node->scope);
        emit_node(emitter, node->children[0], destination);
        break;
    case NODE_INBOUNDS:
        emit_inbounds(emitter, node, destination);
        break;
    case NODE_ASSIGN:
        emit_assignment(emitter, node, destination);
        break;
    case NODE_IF:
        emit_conditional(emitter, node, destination);
        break;
    case NODE_AND:
    case NODE_OR:
        emit_logical(emitter, node, destination);
        break;
    case NODE_LOOP:
        emit_loop(emitter, node);
        emit_nothing(emitter, destination);
        break;
    case NODE_CATCH:
        emit_catch(emitter, node, destination);
        break;
    case NODE_FINALLY:
        emit_finally(emitter, node, destination);
        break;
    case NODE_BREAK:
    case NODE_CONTINUE:
        emit_loop_exit(emitter, node);
        break;
    case NODE_RETURN:
        emit_node(emitter, node->children[0], RETURN);
        break;
    default:
        if (destination == RETURN)
            emit_return(emitter, emit_operand(emitter, node));
        else if (!constant_value(node))
            emit_simple(emitter, node, destination);
        else if (destination != DROP)
            emitter_move(emitter, destination, emit_operand(emitter, node));
    }
}

void emit_node(Emitter *emitter, const Node *node, Destination destination)
{
    thread_check_stack();
    uint32_t line = emitter->line, in_use = emitter->temporaries_in_use;
    emitter_take_line(emitter, node);
    emit_by_kind(emitter, node, destination);
    emitter->line = line;
    emitter->temporaries_in_use = in_use;
}
