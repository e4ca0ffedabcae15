/* Emits whole routines, and what passes variables between them: boxes, closures and their methods. */
#include "runtime/vm/code.h"
#include "runtime/vm/declare.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/emitter.h"
#include "runtime/vm/lower/lower.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"
#include "runtime/vm/vm.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- Variables ---- */

void emit_scope_entry(Emitter *emitter, const Scope *scope)
{
    for (uint32_t i = 0; i < scope->variables.count; i++) {
        Variable *variable = scope->variables.items[i];
        if (variable->kind == VARIABLE_GLOBAL || variable->kind == VARIABLE_TOP_LEVEL)
            continue;
        bool in_place = variable->is_argument && !variable->boxed;
        variable->slot = in_place ? (int32_t)i : emitter_new_slot(emitter, variable->name);
        if (variable->boxed)
            emitter_add_intrinsic(emitter, INTRINSIC_new, variable->slot,
                                  (Operand[]){emitter_constant(emitter, type_box), (Operand)i},
                                  variable->is_argument ? 2 : 1);
        else if (scope->repeats && variable->read_undefined)
            emitter_add(emitter, OP_UNDEFINE, variable->slot, NULL, 0);
    }
}

void emit_boxed_read(Emitter *emitter, const Node *node, Destination destination)
{
    const Variable *variable = node->variable;
    Hold box = {.operand = variable->slot};
    Node *held = node_leaf(NODE_HELD, &box), *contents = build_field(held, box_int(1));
    if (variable->closed_type)
        contents = CORE(typeassert, contents, variable->closed_type);
    if (!(node->flags & NODE_ALWAYS_DEFINED)) {
        Node *error = CORE(throw, CALL_BASE("UndefVarError", build_constant(variable->name)));
        contents = NODE(NODE_IF, CORE(field_defined, held, build_constant(box_int(1))), contents, error);
    }
    emit_node(emitter, contents, destination);
}

/* ---- Routines ---- */

/* A local function that is never reassigned reaches itself through its first parameter. */
static bool is_own_name(const Closure *closure, const Variable *variable)
{
    return variable == closure->variable && !variable->boxed;
}

/* A global method has its captured values as its first constants, which Core.bind_captures fills in. */
static void load_captures(Emitter *emitter, const Closure *closure)
{
    Operand self = (Operand)emitter->routine->self;
    int64_t field = 0;
    for (uint32_t i = 0; i < closure->captures.count; i++) {
        Variable *variable = closure->captures.items[i];
        variable->slot = is_own_name(closure, variable) ? self : emitter_new_slot(emitter, variable->name);
        if (closure->global)
            emitter_move(emitter, variable->slot, emitter_constant(emitter, value_nothing));
        else if (variable->slot != self)
            emitter_add_intrinsic(emitter, INTRINSIC_getfield, variable->slot,
                                  (Operand[]){self, emitter_constant(emitter, box_int(++field))}, 2);
    }
}

static Code *emit_routine(Routine *routine, Type *closure_type)
{
    Emitter emitter = emitter_start(routine);
    for (uint32_t i = 0; i < routine->parameters.count + routine->statics.count; i++)
        emitter_new_slot(&emitter, routine->scope->variables.items[i]->name);
    if (closure_type)
        routine->closure_type->operand = emitter_constant(&emitter, closure_type);
    else if (routine->closure)
        load_captures(&emitter, routine->closure);
    emit_scope_entry(&emitter, routine->scope);
    emit_node(&emitter, routine->body, RETURN);
    return emitter_finish(&emitter);
}

Code *emit(Routine *routine)
{
    return emit_routine(routine, NULL);
}

/* The captured variables have other slots while the inner routine is emitted. */
static Code *emit_inner(Routine *routine)
{
    const VariableList *captures = &routine->closure->captures;
    LIST(int32_t) slots = {0};
    for (uint32_t i = 0; i < captures->count; i++)
        LIST_PUSH(&slots, captures->items[i]->slot);
    Code *code = emit(routine);
    for (uint32_t i = 0; i < slots.count; i++)
        captures->items[i]->slot = slots.items[i];
    return code;
}

static void emit_with_captures(Emitter *emitter, IntrinsicId intrinsic, Value first, const Closure *closure,
                               Destination destination)
{
    LIST(Operand) operands = {0};
    LIST_PUSH(&operands, emitter_constant(emitter, first));
    for (uint32_t i = 0; i < closure->captures.count; i++)
        if (!is_own_name(closure, closure->captures.items[i]))
            LIST_PUSH(&operands, closure->captures.items[i]->slot);
    emitter_add_intrinsic(emitter, intrinsic, destination, operands.items, operands.count);
}

void emit_method(Emitter *emitter, Routine *routine, Destination destination)
{
    Definition *definition = HEAP_NEW(Definition);
    *definition = (Definition){.header.type = type_internal,
                               .name = routine->name,
                               .source = routine->context.source,
                               .line = routine->line,
                               .lower = lower_definition};
    if (routine->closure)
        definition->code = emit_inner(routine);
    else
        definition->pending = routine;
    if (routine->closure && routine->closure->global && routine->closure->captures.count > 0)
        emit_with_captures(emitter, INTRINSIC_bind_captures, definition, routine->closure, destination);
    else
        emitter_move(emitter, destination, emitter_constant(emitter, definition));
}

DEFINE_INTRINSIC(bind_captures)
{
    Definition *definition = heap_copy(arguments[0], sizeof *definition);
    Code *code = heap_copy(definition->code, sizeof *code);
    code->constants = heap_copy((const void *)code->constants, code->constant_count * sizeof(Value));
    for (size_t i = 1; i < count; i++)
        code->constants[i - 1] = arguments[i];
    code_finish(code);
    definition->code = code;
    return definition;
}

/* The closure's methods are defined now, once, and not each time that one of its values is made. */
void emit_closure(Emitter *emitter, const Closure *closure, Destination destination)
{
    NameList names = {0};
    for (uint32_t i = 0; i < closure->captures.count; i++)
        if (!is_own_name(closure, closure->captures.items[i]))
            LIST_PUSH(&names, closure->captures.items[i]->name);
    Type *type = closure_type_new(emitter->routine->context.module, closure->name, names.items, names.count);
    for (uint32_t i = 0; i < closure->definitions.count; i++)
        vm_run_code(emit_routine(closure->definitions.items[i], type));
    emit_with_captures(emitter, INTRINSIC_closure, type, closure, destination);
}
