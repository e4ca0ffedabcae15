/* Assignment in all its forms, and declarations. */
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>

static Node *assign(Node *target, Node *value)
{
    return NODE(NODE_ASSIGN, target, value);
}

/* As in Julia, a variable in the target is read only when it is used. */
static Node *hold_part(NodeList *block, Node *part)
{
    return part->kind == NODE_NAME ? part : block_hold_argument(block, part);
}

static Node *assign_field(Node *target, Node *value)
{
    NodeList block = {0};
    Node *object = hold_part(&block, target->children[0]), *field = build_constant(target->name);
    value = block_hold(&block, value);
    Node *type = block_hold(&block, CORE(field_type, CORE(typeof, object), field));
    nodes_push(&block, CORE(setfield, object, field, build_conversion(type, value)));
    return block_finish(&block, value);
}

/* As in Julia, the value is computed before the indices. */
static Node *assign_index(Context *context, Node *target, Node *value)
{
    NodeList block = {0}, indices = {0}, arguments = {0};
    nodes_push(&arguments, index_parts(context, &block, target, &indices));
    value = block_hold(&block, value);
    nodes_push(&arguments, value);
    nodes_append(&arguments, indices.items, indices.count);
    nodes_push(&block, build_call(build_base("setindex!"), arguments.items, arguments.count));
    return block_finish(&block, value);
}

static Node *assign_annotated(const Context *context, Node *target, Node *value)
{
    if (target->count != 2)
        context_fail(context, target, "this cannot be assigned to");
    Node *place = target->children[0];
    if (place->kind != NODE_NAME)
        context_refuse(context, target, "a type on the left of `=`, except on a variable");
    if (name_is_placeholder(place->name))
        return value;
    return NODE(NODE_BLOCK, node_at(target, NODE(NODE_DECLARE_TYPE, place, target->children[1])),
                assign(place, value));
}

/* ---- Destructuring ---- */

static bool is_plain_tuple(const Node *node)
{
    for (uint32_t i = 0; node->kind == NODE_TUPLE && i < node->count; i++) {
        const Node *element = node->children[i];
        if (element->kind == NODE_SPLAT || element->kind == NODE_KEYWORDS || node_is_keyword(element))
            return false;
    }
    return node->kind == NODE_TUPLE;
}

/* Julia sets a variable from a name or a literal ahead of the other targets, unless the values need its
 * old one. So `v[i], i = x, 2` stores to `v[2]`. */
static bool is_set_early(const Node *targets, const Node *values, uint32_t index)
{
    const Node *target = targets->children[index], *value = values->children[index];
    bool early = target->kind == NODE_NAME && (value->kind == NODE_NAME || value->kind == NODE_CONSTANT);
    for (uint32_t i = 0; early && i < values->count; i++) {
        if (i > index)
            early = !node_mentions(values->children[i], target->name);
        else if (i < index && value->kind == NODE_NAME)
            early = !node_mentions(targets->children[i], value->name);
    }
    return early;
}

/* `a, b = b, a` makes no tuple unless its value is used. */
static Node *assign_pairwise(const Node *targets, const Node *values)
{
    NodeList block = {0}, held = {0}, later = {0};

    for (uint32_t i = 0; i < values->count; i++) {
        nodes_push(&held, block_hold(&block, values->children[i]));
        nodes_push(is_set_early(targets, values, i) ? &block : &later,
                   assign(targets->children[i], held.items[i]));
    }
    nodes_append(&block, later.items, later.count);
    return block_finish(&block, build_tuple(&held));
}

/* `(; a, b) = x` */
static Node *assign_by_name(const Context *context, const Node *targets, Node *value)
{
    NodeList block = {0};
    value = block_hold(&block, value);
    for (uint32_t i = 0; i < targets->count; i++) {
        Node *target = targets->children[i];
        const Node *name = target->kind == NODE_ANNOTATION ? target->children[0] : target;
        if (name->kind != NODE_NAME)
            context_fail(context, target, "expected the name of a field");
        nodes_push(&block, assign(target, build_field(value, name->name)));
    }
    return block_finish(&block, value);
}

/* Gives something with one field for each target. */
static Node *unpack_for(const Context *context, const Node *targets, Node *value)
{
    uint32_t count = targets->count, slurp = count;
    for (uint32_t i = 0; i < count; i++) {
        if (targets->children[i]->kind != NODE_SPLAT)
            continue;
        if (slurp < count)
            context_fail(context, targets->children[i],
                         "only one variable on the left of `=` can have `...`");
        slurp = i;
    }
    if (slurp + 1 < count)
        return CALL_BASE("unpack_around", value, build_val(slurp), build_val(count - slurp - 1));
    return CALL_BASE(slurp < count ? "unpack_with_rest" : "unpack", value, build_val(slurp));
}

static Node *assign_tuple(const Context *context, const Node *targets, Node *value)
{
    if (targets->count == 1 && targets->children[0]->kind == NODE_KEYWORDS)
        return assign_by_name(context, targets->children[0], value);
    if (is_plain_tuple(targets) && is_plain_tuple(value) && targets->count == value->count)
        return assign_pairwise(targets, value);
    NodeList block = {0}, later = {0}; /* the plain variables are set first */
    value = block_hold(&block, value);
    Node *parts = block_hold(&block, unpack_for(context, targets, value));
    for (uint32_t i = 0; i < targets->count; i++) {
        Node *target = targets->children[i];
        if (node_is_keyword(target))
            context_fail(context, target, "this cannot be assigned to");
        Node *place = target->kind == NODE_SPLAT ? target->children[0] : target;
        nodes_push(place->kind == NODE_NAME ? &block : &later,
                   assign(place, build_field(parts, box_int(i + 1))));
    }
    nodes_append(&block, later.items, later.count);
    return block_finish(&block, value);
}

/* ---- The forms of assignment ---- */

/* `Name{T} = body` means `const Name = body where T`. */
static Node *alias_assignment(const Node *target, Node *body)
{
    Node *where = node_copy(target);
    where->kind = NODE_WHERE;
    where->children[0] = body;
    return assign(target->children[0], where);
}

Node *rewrite_assignment(Context *context, const Node *node)
{
    Node *target = node->children[0], *value = node->children[1];
    switch (target->kind) {
    case NODE_NAME:
        if (node_is_name(target, "isa") || node_is_name(target, "===") || node_is_name(target, "!=="))
            if (!context->source->library)
                context_refuse(context, target, "giving a new meaning to `isa`, `===` or `!==`");
        return name_is_placeholder(target->name) ? value : NULL;
    case NODE_FIELD:
        return assign_field(target, value);
    case NODE_INDEX:
        return assign_index(context, target, value);
    case NODE_ANNOTATION:
        return assign_annotated(context, target, value);
    case NODE_TUPLE:
        return assign_tuple(context, target, value);
    case NODE_CURLY:
        if (context->routine || context->in_scope)
            return alias_assignment(target, value);
        return NODE(NODE_CONST, alias_assignment(target, value));
    default:
        context_fail(context, target, "this cannot be assigned to");
    }
}

/* The same place, with its parts computed once. */
static Node *hold_place(Context *context, NodeList *block, Node *target)
{
    if (target->kind == NODE_NAME)
        return target;
    if (target->kind == NODE_FIELD) {
        Node *field = node_copy(target);
        field->children[0] = hold_part(block, target->children[0]);
        return field;
    }
    if (target->kind != NODE_INDEX)
        context_fail(context, target, "only a variable, a field or an element can be updated");
    NodeList indices = {0}, parts = {0};
    Node *collection = index_parts(context, block, target, &indices);
    nodes_push(&parts, hold_part(block, collection));
    for (uint32_t i = 0; i < indices.count; i++)
        nodes_push(&parts, hold_part(block, indices.items[i]));
    return node_from_list(NODE_INDEX, &parts);
}

Node *rewrite_update(Context *context, const Node *node)
{
    NodeList block = {0};
    Node *place = hold_place(context, &block, node->children[0]);
    if (node->children[2]->kind == NODE_SPLAT)
        context_fail(context, node->children[2], "`...` belongs in a call, a tuple or an array");
    Node *value = node_flagged(NODE(NODE_CALL, node->children[1], place, node->children[2]), NODE_OPERATOR);
    return block_finish(&block, assign(place, value));
}

/* ---- Declarations ---- */

void find_assigned_names(Node *target, NodeList *names)
{
    thread_check_stack();
    switch (target->kind) {
    case NODE_NAME:
        if (!name_is_placeholder(target->name))
            nodes_push(names, target);
        break;
    case NODE_ANNOTATION:
    case NODE_SPLAT:
        find_assigned_names(target->children[0], names);
        break;
    case NODE_TUPLE:
    case NODE_KEYWORDS:
        for (uint32_t i = 0; i < target->count; i++)
            find_assigned_names(target->children[i], names);
        break;
    default:
        break;
    }
}

static void declare_names(NodeList *block, NodeKind kind, Node *target)
{
    NodeList names = {0};
    find_assigned_names(target, &names);
    for (uint32_t i = 0; i < names.count; i++)
        nodes_push(block, node_at(names.items[i], node_leaf(kind, names.items[i]->name)));
}

void block_bind(NodeList *block, Node *target, Node *value)
{
    declare_names(block, NODE_DECLARE_LOCAL, target);
    nodes_push(block, assign(target, value));
}

static Node *function_name(const Node *definition)
{
    Node *signature = definition->children[0];
    while (signature->kind == NODE_WHERE || signature->kind == NODE_ANNOTATION)
        signature = signature->children[0];
    return signature->kind == NODE_CALL ? signature->children[0] : signature;
}

/* `x`, `x::T` or several of them, without a value. */
static void declare_unassigned(const Context *context, NodeList *block, NodeKind kind, Node *target)
{
    uint32_t count = target->kind == NODE_TUPLE ? target->count : 1;
    for (uint32_t i = 0; i < count; i++) {
        Node *item = target->kind == NODE_TUPLE ? target->children[i] : target;
        bool typed = item->kind == NODE_ANNOTATION && item->count == 2;
        Node *name = typed ? item->children[0] : item;
        if (name->kind != NODE_NAME)
            context_fail(context, item, "expected a variable to declare");
        declare_names(block, kind, name);
        if (typed && !name_is_placeholder(name->name))
            nodes_push(block, node_at(item, NODE(NODE_DECLARE_TYPE, name, item->children[1])));
    }
}

Node *rewrite_declaration(Context *context, const Node *node)
{
    NodeKind kind = node->kind == NODE_GLOBAL ? NODE_DECLARE_GLOBAL : NODE_DECLARE_LOCAL;
    Node *subject = node->children[0];
    NodeList block = {0};
    if (subject->kind == NODE_CONST && node->kind == NODE_GLOBAL)
        return NODE(NODE_CONST, NODE(NODE_GLOBAL, subject->children[0]));
    if (subject->kind == NODE_FUNCTION) {
        declare_names(&block, kind, function_name(subject));
    } else if (subject->kind == NODE_ASSIGN || subject->kind == NODE_UPDATE) {
        declare_names(&block, kind, subject->children[0]);
    } else {
        declare_unassigned(context, &block, kind, subject);
        subject = build_nothing();
    }
    return block_finish(&block, subject);
}

/* The names are first assigned as local variables, which takes care of types and destructuring. */
static Node *define_constants(Context *context, Node *target, Node *value)
{
    NodeList outer = {0}, inner = {0}, names = {0};
    value = block_hold(&outer, value);
    if (target->kind == NODE_NAME) {
        nodes_push(&outer, CORE(define_constant, build_binding(context, target->name), value));
        return block_finish(&outer, value);
    }
    find_assigned_names(target, &names);
    if (names.count == 0)
        context_fail(context, target, "expected a variable after `const`");
    block_bind(&inner, target, value);
    for (uint32_t i = 0; i < names.count; i++)
        nodes_push(&inner,
                   CORE(define_constant, build_binding(context, names.items[i]->name), names.items[i]));
    nodes_push(&outer, build_scope(&inner, 0));
    return block_finish(&outer, value);
}

Node *rewrite_const(Context *context, const Node *node)
{
    Node *subject = node->children[0];
    require_top_level(context, node, "`const`");
    if (subject->kind == NODE_GLOBAL)
        subject = subject->children[0];
    else if (context->in_scope)
        context_fail(context, node, "`const` is not allowed on a local variable");
    if (subject->kind == NODE_FUNCTION)
        return subject;
    if (subject->kind != NODE_ASSIGN)
        context_fail(context, node, "expected an assignment after `const`");
    if (subject->children[0]->kind == NODE_CURLY)
        subject = alias_assignment(subject->children[0], subject->children[1]);
    return define_constants(context, subject->children[0], subject->children[1]);
}

/* Each binding opens a scope, and its value is computed outside that. */
Node *rewrite_let(Context *context, const Node *node)
{
    const Node *bindings = node->children[0];
    Node *body = NODE(NODE_SCOPE, node->children[1]);
    for (uint32_t i = bindings->count; i-- > 0;) {
        Node *binding = bindings->children[i];
        NodeList outer = {0}, inner = {0};
        if (binding->kind == NODE_ASSIGN)
            block_bind(&inner, binding->children[0], block_hold(&outer, binding->children[1]));
        else if (binding->kind == NODE_FUNCTION)
            nodes_push(&inner, node_at(binding, NODE(NODE_LOCAL, binding)));
        else
            declare_unassigned(context, &inner, NODE_DECLARE_LOCAL, binding);
        nodes_push(&inner, body);
        body = block_finish(&outer, build_scope(&inner, 0));
    }
    return body;
}
