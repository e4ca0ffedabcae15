#include "runtime/vm/lower/variables.h"

#include "runtime/vm/heap.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/module.h"
#include "runtime/vm/syntax/diagnostic.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/table.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    const Symbol *name;
    Variable *innermost;
} Entry;

static uint64_t hash_pointer(const void *pointer)
{
    return hash_mix(0, (uintptr_t)pointer);
}

static bool entry_has_name(const void *item, const void *key)
{
    return ((const Entry *)item)->name == key;
}

static Entry *find_entry(const Walk *walk, const Symbol *name)
{
    return table_find(&walk->visible, hash_pointer(name), entry_has_name, name);
}

static Variable *innermost(const Walk *walk, const Symbol *name)
{
    const Entry *entry = find_entry(walk, name);
    return entry ? entry->innermost : NULL;
}

static bool is_local(const Variable *variable)
{
    return variable && (variable->kind == VARIABLE_LOCAL || variable->kind == VARIABLE_STATIC);
}

Variable *variable_find(const Walk *walk, const Symbol *name)
{
    Variable *variable = innermost(walk, name);
    return is_local(variable) ? variable : NULL;
}

static Variable *declare(Walk *walk, Symbol *name, VariableKind kind)
{
    Entry *entry = find_entry(walk, name);
    if (!entry) {
        entry = HEAP_NEW(Entry);
        entry->name = name;
        table_add(&walk->visible, hash_pointer(name), entry);
    }
    Variable *variable = HEAP_NEW(Variable);
    *variable = (Variable){.name = name,
                           .owner = walk->routine,
                           .scope = walk->scope,
                           .shadowed = entry->innermost,
                           .kind = kind,
                           .declared_at = ++walk->clock,
                           .captured_at = UINT32_MAX,
                           .loop_depth = walk->loops.count};
    entry->innermost = variable;
    walk->local_count += is_local(variable);
    LIST_PUSH(&walk->scope->variables, variable);
    return variable;
}

/* ---- Which names a scope declares ---- */

typedef struct {
    NodeList declarations, assigned, typed;
} Mentions;

static void gather(const Node *node, Mentions *mentions)
{
    thread_check_stack();
    switch (node->kind) {
    case NODE_SCOPE:
        return;
    case NODE_DECLARE_LOCAL:
    case NODE_DECLARE_GLOBAL:
        nodes_push(&mentions->declarations, (Node *)node);
        return;
    case NODE_DECLARE_TYPE:
        nodes_push(&mentions->typed, (Node *)node);
        return;
    case NODE_DEFINE:
        if (node->children[0]->kind == NODE_NAME)
            nodes_push(&mentions->assigned, node->children[0]);
        return;
    case NODE_ASSIGN:
        nodes_push(&mentions->assigned, node->children[0]);
        break;
    default:
        break;
    }
    for (uint32_t i = 0; i < node->count; i++)
        gather(node->children[i], mentions);
}

static bool at_top_level(const Walk *walk)
{
    return walk->scope->top_level;
}

static void declare_explicitly(Walk *walk, const Node *declaration)
{
    const Variable *old = innermost(walk, declaration->name);
    bool local = declaration->kind == NODE_DECLARE_LOCAL, here = old && old->scope == walk->scope;
    if (here ? local != is_local(old) : !local && is_local(old) && old->owner == walk->routine)
        context_fail(&walk->context, declaration, "`%s` cannot be both local and global here",
                     declaration->name->name);
    if (!here)
        declare(walk, declaration->name,
                local                ? VARIABLE_LOCAL
                : at_top_level(walk) ? VARIABLE_TOP_LEVEL
                                     : VARIABLE_GLOBAL);
}

static void warn_of_soft_scope(const Walk *walk, const Node *name)
{
    const char *text = name->name->name;
    String *message =
        string_format("`%s` becomes a new local variable here, though a global has that name. "
                      "Write `global %s` to assign to the global, or `local %s` to silence this.",
                      text, text, text);
    (void)fprintf(stderr, "Warning: %s\n",
                  diagnostic_text(walk->context.source, name->offset, message->bytes)->bytes);
}

/* In a loop or `try` outside any function, the name of an existing global is that global in the REPL.
 * In a file it is a new local. */
static void declare_by_assignment(Walk *walk, const Node *name)
{
    const Variable *old = innermost(walk, name->name);
    if (old && (old->kind == VARIABLE_LOCAL || old->kind == VARIABLE_GLOBAL))
        return;
    if (at_top_level(walk)) {
        if (!old && !walk->context.source->library)
            declare(walk, name->name, VARIABLE_TOP_LEVEL);
        return;
    }
    if (walk->scope->soft &&
        (old || module_binding(walk->context.module, name->name)->kind == BINDING_VARIABLE)) {
        if (walk->context.interactive)
            return;
        warn_of_soft_scope(walk, name);
    }
    declare(walk, name->name, VARIABLE_LOCAL);
}

static void declare_type(Walk *walk, const Node *declaration)
{
    Variable *variable = variable_find(walk, declaration->children[0]->name);
    if (!variable)
        return;
    if (variable->type)
        context_fail(&walk->context, declaration, "the type of `%s` is declared twice", variable->name->name);
    if (variable->scope != walk->scope && !(variable->is_argument && variable->owner == walk->routine))
        context_fail(&walk->context, declaration,
                     "the type of `%s` must be declared in the scope of that variable", variable->name->name);
    variable->type = declaration->children[1];
}

static void declare_mentioned(Walk *walk, const Node *body)
{
    Mentions mentions = {0};
    gather(body, &mentions);
    for (uint32_t i = 0; i < mentions.declarations.count; i++)
        declare_explicitly(walk, mentions.declarations.items[i]);
    for (uint32_t i = 0; i < mentions.assigned.count; i++)
        declare_by_assignment(walk, mentions.assigned.items[i]);
    for (uint32_t i = 0; i < mentions.typed.count; i++)
        declare_type(walk, mentions.typed.items[i]);
}

Scope *scope_open(Walk *walk, const Node *body, bool soft)
{
    Scope *scope = HEAP_NEW(Scope);
    scope->soft = soft && walk->scope->soft;
    scope->repeats = walk->loops.count > walk->outer_loops;
    walk->scope = scope;
    declare_mentioned(walk, body);
    return scope;
}

static void declare_arguments(Walk *walk, const NameList *names, VariableKind kind)
{
    for (uint32_t i = 0; i < names->count; i++) {
        const Variable *old = innermost(walk, names->items[i]);
        if (old && old->scope == walk->scope)
            context_fail(&walk->context, NULL, "two parameters are named `%s`", old->name->name);
        Variable *variable = declare(walk, names->items[i], kind);
        variable->is_argument = true;
        variable_note_assignment(walk, variable, NULL);
    }
}

Scope *scope_open_routine(Walk *walk)
{
    const Routine *routine = walk->routine;
    Scope *scope = HEAP_NEW(Scope);
    scope->soft = scope->top_level = routine->parameters.count == 0;
    walk->scope = scope;
    declare_arguments(walk, &routine->parameters, VARIABLE_LOCAL);
    declare_arguments(walk, &routine->statics, VARIABLE_STATIC);
    declare_mentioned(walk, routine->body);
    return scope;
}

void scope_close(Walk *walk, Scope *outer)
{
    const VariableList *variables = &walk->scope->variables;
    for (uint32_t i = 0; i < variables->count; i++) {
        Variable *variable = variables->items[i];
        variable->boxed |= variable->assigned_at > variable->captured_at ||
                           (variable->names_itself && variable->assignments > 1);
        find_entry(walk, variable->name)->innermost = variable->shadowed;
        walk->local_count -= is_local(variable);
    }
    walk->scope = outer;
}

/* ---- Assignments and captures ---- */

void region_open(Walk *walk)
{
    LIST_PUSH(&walk->regions, ++walk->clock);
}

void region_close(Walk *walk)
{
    walk->regions.count--;
}

static bool is_assigned(const Walk *walk, const Variable *variable)
{
    return variable->region && variable->region_depth <= walk->regions.count &&
           walk->regions.items[variable->region_depth - 1] == variable->region;
}

static bool is_same(const void *item, const void *key)
{
    return item == key;
}

static void add_capture(Closure *closure, Variable *variable)
{
    if (table_find(&closure->captured, hash_pointer(variable), is_same, variable))
        return;
    table_add(&closure->captured, hash_pointer(variable), variable);
    LIST_PUSH(&closure->captures, variable);
}

/* Adds the variable to each closure between here and its owner. Gives the outermost of those. */
static const Closure *capture(const Walk *walk, Variable *variable, const Node *place)
{
    const Closure *outermost = NULL;
    if (walk->routine->hoisted)
        context_fail(&walk->context, place,
                     "the local variable `%s` cannot be used in the signature of a local function",
                     variable->name->name);
    for (const Routine *routine = walk->routine; routine != variable->owner; routine = routine->parent) {
        if (routine->hoisted)
            continue;
        if (variable->declared_at > routine->closure->created_at)
            context_refuse(&walk->context, place,
                           "methods of one local function that are defined in different scopes");
        add_capture(routine->closure, variable);
        outermost = routine->closure;
    }
    return outermost;
}

/* In a loop, an assignment that comes earlier in the text can still run after the capture. */
static void note_capture(const Walk *walk, Variable *variable, const Closure *closure)
{
    if (closure->variable == variable) {
        variable->names_itself = true;
        return;
    }
    uint32_t time = closure->created_at;
    if (walk->loops.count > variable->loop_depth && walk->loops.items[variable->loop_depth] < time)
        time = walk->loops.items[variable->loop_depth];
    if (time < variable->captured_at)
        variable->captured_at = time;
    variable->boxed |= !is_assigned(walk, variable);
}

bool variable_note_read(Walk *walk, Variable *variable, const Node *place)
{
    if (variable->owner != walk->routine)
        note_capture(walk, variable, capture(walk, variable, place));
    bool assigned = is_assigned(walk, variable);
    variable->read_undefined |= !assigned;
    return assigned;
}

void variable_note_assignment(Walk *walk, Variable *variable, const Node *place)
{
    if (variable->owner != walk->routine) {
        capture(walk, variable, place);
        variable->boxed = true;
    }
    variable->assignments++;
    variable->assigned_at = ++walk->clock;
    if (!is_assigned(walk, variable)) {
        variable->region_depth = walk->regions.count;
        variable->region = walk->regions.items[walk->regions.count - 1];
    }
}
