/* Small pieces of tree, for the rewriting rules. */
#include "runtime/vm/heap.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/module.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

Node *build_constant(Value value)
{
    return node_leaf(NODE_CONSTANT, value);
}

Node *build_nothing(void)
{
    return build_constant(value_nothing);
}

Node *build_absent(void)
{
    return node_leaf(NODE_ABSENT, NULL);
}

Node *build_name(Symbol *name)
{
    return node_leaf(NODE_NAME, name);
}

Node *build_hidden_name(uint32_t number)
{
    char name[sizeof "#4294967295"], *start = name + sizeof name;
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    *--start = '#';
    return build_name(symbol_new(start, name + sizeof name - start));
}

Node *build_global(Module *module, const char *name)
{
    return node_leaf(NODE_BINDING, module_binding(module, symbol_from(name)));
}

Node *build_base(const char *name)
{
    return build_global(module_base, name);
}

Node *build_binding(const Context *context, Symbol *name)
{
    return build_constant(module_binding(context->module, name));
}

Node *build_val(int64_t number)
{
    Value parameter = box_int(number);
    return build_constant(struct_new(type_apply(base_value("Val"), &parameter, 1), NULL, 0));
}

Node *build_intrinsic(IntrinsicId intrinsic, Node *arguments)
{
    arguments->intrinsic = intrinsic;
    return arguments;
}

Node *build_tuple(const NodeList *elements)
{
    return build_intrinsic(INTRINSIC_tuple, node_from_list(NODE_INTRINSIC, elements));
}

Node *build_call(Node *function, Node *const *arguments, uint32_t count)
{
    Node *call = node_new(NODE_CALL, NULL, count + 1);
    call->children[0] = function;
    for (uint32_t i = 0; i < count; i++)
        call->children[i + 1] = arguments[i];
    return call;
}

Node *build_field(Node *object, Value field)
{
    return CORE(getfield, object, build_constant(field));
}

Node *build_conversion(Node *type, Node *value)
{
    return NODE(NODE_IF, CORE(isa, value, type), value,
                CORE(typeassert, CALL_BASE("convert", type, value), type));
}

Node *build_scope(const NodeList *statements, unsigned flags)
{
    return node_flagged(NODE(NODE_SCOPE, node_from_list(NODE_BLOCK, statements)), flags);
}

Node *build_lambda(const Context *context, Node *parameters, Node *body)
{
    return node_at(context->place, NODE(NODE_LAMBDA, parameters, body));
}

static Node *add_hold(NodeList *block, Node *expression, unsigned flags)
{
    Node *statement = node_flagged(NODE(NODE_HOLD, expression), flags);
    statement->hold = HEAP_NEW(Hold);
    nodes_push(block, statement);
    return node_leaf(NODE_HELD, statement->hold);
}

Node *block_hold(NodeList *block, Node *expression)
{
    bool is_held = expression->kind == NODE_CONSTANT || expression->kind == NODE_HELD;
    return is_held ? expression : add_hold(block, expression, 0);
}

Node *block_hold_mutable(NodeList *block, Node *expression)
{
    return add_hold(block, expression, NODE_MUTABLE);
}

Node *build_replacement(const Node *held, Node *value)
{
    Node *replacement = NODE(NODE_REPLACE_HELD, value);
    replacement->hold = held->hold;
    return replacement;
}

Node *block_hold_argument(NodeList *block, Node *argument)
{
    if (argument->kind == NODE_SPLAT)
        return NODE(NODE_SPLAT, block_hold(block, argument->children[0]));
    return block_hold(block, argument);
}

Node *block_finish(NodeList *block, Node *last)
{
    if (block->count == 0)
        return last;
    nodes_push(block, last);
    return node_from_list(NODE_BLOCK, block);
}

bool name_is_placeholder(const Symbol *name)
{
    return name->name[0] == '_' && strspn(name->name, "_") == (size_t)name->length;
}

bool node_is_keyword(const Node *node)
{
    return node->kind == NODE_ASSIGN && (node->flags & NODE_LISTED);
}

void require_top_level(const Context *context, const Node *node, const char *what)
{
    if (context->routine)
        context_fail(context, node, "%s is not allowed inside a function", what);
}
