/* The second pass: turns each name into a variable or a global, and each definition of a function
 * into a closure or methods of a global. It changes the expanded tree in place. */
#include "runtime/vm/heap.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/lower/variables.h"
#include "runtime/vm/module.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>

static Node *resolve_node(Walk *walk, Node *node);

static void resolve_child(Walk *walk, Node *node, uint32_t index)
{
    node->children[index] = resolve_node(walk, node->children[index]);
    node->flags |= node->children[index]->flags & NODE_ASSIGNS;
}

static void resolve_children(Walk *walk, Node *node, uint32_t first)
{
    for (uint32_t i = first; i < node->count; i++)
        resolve_child(walk, node, i);
}

/* For a child that may be skipped, or left half way. */
static void resolve_in_region(Walk *walk, Node *node, uint32_t index)
{
    region_open(walk);
    resolve_child(walk, node, index);
    region_close(walk);
}

static Node *resolve_syntax(Walk *walk, const Node *syntax)
{
    return resolve_node(walk, expand(&walk->context, syntax));
}

static Node *in_place_of(const Node *old, Node *node)
{
    return node_flagged(node_at(old, node), old->flags & NODE_STARTS_LINE);
}

static bool in_function(const Walk *walk)
{
    return walk->routine->parameters.count > 0;
}

/* ---- Variables ---- */

static Node *refer_to(const Walk *walk, Node *name, Variable *variable)
{
    name->kind = variable ? NODE_VARIABLE : NODE_BINDING;
    name->value = variable ? (Value)variable : module_binding(walk->context.module, name->name);
    return name;
}

static Node *resolve_name(Walk *walk, Node *name)
{
    Variable *variable = variable_find(walk, name->name);
    if (name->flags & NODE_OUTER) {
        if (!variable)
            context_fail(&walk->context, name, "`for outer` needs a local variable `%s` around the loop",
                         name->name->name);
        return build_nothing();
    }
    /* A call may leave a variable of a `where` clause without a value. */
    if (variable && variable_note_read(walk, variable, name) && variable->kind != VARIABLE_STATIC)
        name->flags |= NODE_ALWAYS_DEFINED;
    return refer_to(walk, name, variable);
}

static bool is_closed_type(const Node *type)
{
    for (uint32_t i = 0; i < type->count; i++)
        if (!is_closed_type(type->children[i]))
            return false;
    return type->kind == NODE_CONSTANT || type->kind == NODE_BINDING || type->kind == NODE_INTRINSIC;
}

/* The assignment gives the value as it was before it was converted. */
static Node *resolve_typed_assignment(Walk *walk, Node *node, Variable *variable)
{
    NodeList block = {0};
    if (variable->converting)
        context_fail(&walk->context, node, "the type of `%s` assigns to it", variable->name->name);
    Node *value = block_hold(&block, node->children[1]);
    for (uint32_t i = 0; i < block.count; i++)
        resolve_node(walk, block.items[i]);
    variable->converting = true;
    Node *written = resolve_syntax(walk, variable->type);
    variable->converting = false;
    variable->closed_type = is_closed_type(written) ? written : NULL;
    Node *conversion = build_conversion(block_hold(&block, written), value);
    variable_note_assignment(walk, variable, node);
    nodes_push(&block, NODE(NODE_ASSIGN, refer_to(walk, node->children[0], variable), conversion));
    return node_flagged(in_place_of(node, block_finish(&block, value)), NODE_ASSIGNS);
}

static Node *resolve_assignment(Walk *walk, Node *node)
{
    Variable *variable = variable_find(walk, node->children[0]->name);
    if (variable && variable->type)
        return resolve_typed_assignment(walk, node, variable);
    resolve_child(walk, node, 1);
    if (variable)
        variable_note_assignment(walk, variable, node);
    refer_to(walk, node->children[0], variable);
    return node_flagged(node, variable ? NODE_ASSIGNS : 0);
}

/* A declaration does something at run time only for a global, outside any function. */
static Node *resolve_declaration(Walk *walk, const Node *node)
{
    bool typed = node->kind == NODE_DECLARE_TYPE;
    Symbol *name = typed ? node->children[0]->name : node->name;
    if (variable_find(walk, name) || (!typed && !walk->scope->top_level))
        return build_nothing();
    if (in_function(walk))
        context_fail(&walk->context, node, "the type of a global cannot be declared inside a function");
    Node *binding = build_binding(&walk->context, name);
    return typed ? resolve_syntax(walk, CORE(declare_global, binding, node->children[1]))
                 : CORE(declare_global, binding);
}

static Node *resolve_scope(Walk *walk, Node *node)
{
    Scope *outer = walk->scope;
    node->scope = scope_open(walk, node->children[0], node->flags & NODE_SOFT);
    resolve_child(walk, node, 0);
    scope_close(walk, outer);
    return node;
}

/* ---- Functions ---- */

static void resolve_routine(Walk *walk, Routine *routine)
{
    Walk outer = *walk;
    routine->parent = walk->routine;
    walk->routine = routine;
    walk->outer_loops = walk->loops.count;
    walk->defining = routine->hoisted ? routine->closure : NULL;
    walk->context = routine->context;
    if (!routine->hoisted) {
        walk->context.routine = in_function(walk) ? routine : NULL;
        routine->body = expand(&walk->context, routine->body);
    }
    region_open(walk);
    routine->scope = scope_open_routine(walk);
    routine->body = resolve_node(walk, routine->body);
    scope_close(walk, outer.scope);
    region_close(walk);
    walk->context = outer.context;
    walk->routine = outer.routine;
    walk->outer_loops = outer.outer_loops;
    walk->defining = outer.defining;
}

static Closure *closure_new(Walk *walk, Symbol *name)
{
    Closure *closure = HEAP_NEW(Closure);
    closure->name = name;
    closure->created_at = ++walk->clock;
    return closure;
}

/* A method of the library that can capture nothing waits until it is first called. */
static Node *resolve_method(Walk *walk, Node *node)
{
    Routine *routine = node->routine;
    if (walk->defining) {
        routine->closure = walk->defining;
    } else if (walk->context.source->library && walk->local_count == 0) {
        return node;
    } else {
        routine->closure = closure_new(walk, routine->name);
        routine->closure->global = true;
    }
    resolve_routine(walk, routine);
    return node;
}

static void add_definitions(Walk *walk, Closure *closure, const Node *node)
{
    Routine *routine = HEAP_NEW(Routine);
    *routine = (Routine){.name = symbol_from("top-level scope"),
                         .line = node->line,
                         .body = node->children[1],
                         .context = walk->context,
                         .closure = closure,
                         .hoisted = true,
                         .closure_type = node->hold};
    node->hold->owner = routine;
    LIST_PUSH(&closure->definitions, routine);
    resolve_routine(walk, routine);
}

static Node *define_global(Walk *walk, const Node *node)
{
    NodeList block = {0};
    Node *name = node->children[0];
    if (in_function(walk))
        context_fail(&walk->context, name, "a global function cannot be defined inside a function");
    Node *function = block_hold(&block, CORE(define_function, build_binding(&walk->context, name->name)));
    Node *type = NODE(NODE_HOLD, CORE(dispatch_type, function));
    type->hold = node->hold;
    nodes_push(&block, type);
    nodes_push(&block, node->children[1]);
    return resolve_node(walk, in_place_of(node, block_finish(&block, function)));
}

/* The first definition of a local function makes its value, which has all the methods. */
static Node *resolve_definition(Walk *walk, const Node *node)
{
    Node *name = node->children[0];
    Variable *variable = name->kind == NODE_NAME ? variable_find(walk, name->name) : NULL;
    if (name->kind == NODE_NAME && !variable)
        return define_global(walk, node);
    if (variable && variable->closure) {
        add_definitions(walk, variable->closure, node);
        return in_place_of(node, resolve_name(walk, name));
    }
    Closure *closure = closure_new(walk, name->name);
    Node *value = in_place_of(node, node_leaf(NODE_CLOSURE, closure));
    if (variable && variable->is_argument)
        context_fail(&walk->context, name, "a method cannot be added to the parameter `%s`",
                     name->name->name);
    if (variable) {
        variable->closure = closure;
        closure->variable = variable;
    }
    add_definitions(walk, closure, node);
    if (!variable)
        return value;
    variable_note_assignment(walk, variable, node);
    return node_flagged(in_place_of(node, NODE(NODE_ASSIGN, refer_to(walk, name, variable), value)),
                        NODE_ASSIGNS);
}

/* ---- Control flow ---- */

/* Only the first child is sure to run. In NODE_IF, each branch is skipped by what follows it. */
static Node *resolve_conditional(Walk *walk, Node *node)
{
    resolve_child(walk, node, 0);
    region_open(walk);
    for (uint32_t i = 1; i < node->count; i++) {
        if (node->kind == NODE_IF && i % 2 == 1)
            resolve_in_region(walk, node, i);
        else
            resolve_child(walk, node, i);
    }
    region_close(walk);
    return node;
}

static Node *resolve_skippable(Walk *walk, Node *node)
{
    for (uint32_t i = 0; i < node->count; i++)
        resolve_in_region(walk, node, i);
    return node;
}

static Node *resolve_loop(Walk *walk, Node *node)
{
    LIST_PUSH(&walk->loops, ++walk->clock);
    region_open(walk);
    resolve_children(walk, node, 0);
    region_close(walk);
    walk->loops.count--;
    return node;
}

static Node *resolve_node(Walk *walk, Node *node)
{
    thread_check_stack();
    switch (node->kind) {
    case NODE_NAME:
        return resolve_name(walk, node);
    case NODE_ASSIGN:
        return resolve_assignment(walk, node);
    case NODE_DECLARE_LOCAL:
    case NODE_DECLARE_GLOBAL:
    case NODE_DECLARE_TYPE:
        return resolve_declaration(walk, node);
    case NODE_SCOPE:
        return resolve_scope(walk, node);
    case NODE_DEFINE:
        return resolve_definition(walk, node);
    case NODE_METHOD:
        return resolve_method(walk, node);
    case NODE_IF:
    case NODE_AND:
    case NODE_OR:
        return resolve_conditional(walk, node);
    case NODE_CATCH:
    case NODE_FINALLY:
        return resolve_skippable(walk, node);
    case NODE_LOOP:
        return resolve_loop(walk, node);
    case NODE_BREAK:
    case NODE_CONTINUE:
        if (walk->loops.count == walk->outer_loops)
            context_fail(&walk->context, node, "`break` and `continue` belong inside a loop");
        return node;
    case NODE_HOLD:
        node->hold->owner = walk->routine;
        break;
    case NODE_HELD:
        if (node->hold->owner != walk->routine)
            context_refuse(&walk->context, node,
                           "`begin` or `end` in a function inside an index, unless a variable is indexed");
        break;
    default:
        break;
    }
    resolve_children(walk, node, 0);
    return node;
}

void resolve(Routine *routine)
{
    /* Some syntax is lowered more than once, such as the body of a function with keywords. Nesting
     * multiplies that, so there is a limit, far above what a program of this length needs. */
    enum { BASIC_ALLOWANCE = 2000000, ALLOWANCE_PER_BYTE = 32 };
    routine->context.allowance = heap_allocate_bytes(sizeof(size_t));
    *routine->context.allowance = BASIC_ALLOWANCE + ALLOWANCE_PER_BYTE * routine->context.source->length;
    Walk walk = {0};
    resolve_routine(&walk, routine);
}
