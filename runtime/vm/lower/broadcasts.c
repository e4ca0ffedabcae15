/* Dotted calls and operators. Each makes a lazy Base.Broadcasted, so that those inside one another fuse, and
 * the outermost runs the one loop. */
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/thread.h"

#include <string.h>

static bool is_dotted_call(const Node *node)
{
    return node->kind == NODE_CALL &&
           (node->children[0]->kind == NODE_DOTTED || node_is_dotted_name(node->children[0]));
}

static bool has_dotted_operator(const Node *run)
{
    for (uint32_t i = 1; (run->kind == NODE_CHAIN || run->kind == NODE_COMPARISON) && i < run->count; i += 2)
        if (node_is_dotted_name(run->children[i]))
            return true;
    return false;
}

bool node_is_broadcast(const Node *node)
{
    return is_dotted_call(node) || has_dotted_operator(node);
}

static Node *without_dot(const Node *name)
{
    return node_at(name, build_name(symbol_from(name->name->name + 1)));
}

Node *rewrite_dotted_name(const Node *name)
{
    return CALL_BASE("dotted", without_dot(name));
}

static Node *operation(Node *function, Node *left, Node *right)
{
    return node_flagged(node_at(left, NODE(NODE_CALL, function, left, right)), NODE_OPERATOR);
}

static Node *chain_as_calls(const Node *chain)
{
    Node *left = chain->children[0];
    for (uint32_t i = 1; i < chain->count; i += 2)
        left = operation(chain->children[i], left, chain->children[i + 1]);
    return left;
}

/* `a .< b .< c` is `(a .< b) .& (b .< c)`, with `b` computed once. */
static Node *comparison_as_calls(NodeList *block, const Node *chain)
{
    Node *all = NULL, *left = block_hold(block, chain->children[0]);
    for (uint32_t i = 1; i < chain->count; i += 2) {
        Node *right = block_hold(block, chain->children[i + 1]),
             *test = operation(chain->children[i], left, right);
        all = all ? NODE(NODE_CALL, NODE(NODE_DOTTED, build_base("&")), all, test) : test;
        left = right;
    }
    return all;
}

static Node *function_of(const Node *call, const NodeList *keywords)
{
    const Node *written = call->children[0];
    Node *function = written->kind == NODE_DOTTED   ? written->children[0]
                     : node_is_name(written, ".&&") ? build_base("both")
                     : node_is_name(written, ".||") ? build_base("either")
                                                    : without_dot(written);
    return keywords->count ? CALL_BASE("with_keywords", function, node_from_list(NODE_KEYWORDS, keywords))
                           : function;
}

static Node *operand_of(Node *argument);

static Node *lazy_call(const Node *call)
{
    NodeList operands = {0}, keywords = {0};
    if (node_is_infix(call, ".^") && node_is_constant(node_last(call), type_int64))
        return CALL_BASE("broadcasted", build_base("literal_pow"),
                         CORE(tuple, operand_of(call->children[1]),
                              operand_of(build_val(unbox_int(node_last(call)->value)))));
    for (uint32_t i = 1; i < call->count; i++) {
        Node *argument = call->children[i];
        if (argument->kind == NODE_KEYWORDS)
            nodes_append(&keywords, argument->children, argument->count);
        else if (node_is_keyword(argument))
            nodes_push(&keywords, argument);
        else if (argument->kind == NODE_SPLAT)
            nodes_push(&operands, NODE(NODE_SPLAT, CALL_BASE("as_operands", argument->children[0])));
        else
            nodes_push(&operands, operand_of(argument));
    }
    return CALL_BASE("broadcasted", function_of(call, &keywords), node_from_list(NODE_TUPLE, &operands));
}

static Node *operand_of(Node *argument)
{
    NodeList block = {0};
    thread_check_stack();
    if (has_dotted_operator(argument))
        argument =
            argument->kind == NODE_CHAIN ? chain_as_calls(argument) : comparison_as_calls(&block, argument);
    return block_finish(&block,
                        is_dotted_call(argument) ? lazy_call(argument) : CALL_BASE("as_operand", argument));
}

/* A run such as `a .+ b + c` may end in a plain call. */
Node *rewrite_broadcast(const Node *node)
{
    return node->kind == NODE_CHAIN ? chain_as_calls(node)
                                    : CALL_BASE("materialize", operand_of((Node *)node));
}

/* As in Julia, `a[i] .+= b` writes to a view, but reads a copy unless it is under `@views`. */
Node *rewrite_dotted_update(Context *context, const Node *node)
{
    NodeList block = {0}, parts = {0};
    Node *target = node->children[0], *value = node->children[2], *destination, *source;
    if (target->kind == NODE_INDEX) {
        nodes_push(&parts, build_absent());
        Node *collection = index_parts(context, &block, target, &parts);
        parts.items[0] = collection;
        for (uint32_t i = 0; i < parts.count; i++)
            parts.items[i] = block_hold_argument(&block, parts.items[i]);
        destination = block_hold(&block, build_call(build_base("maybe_view"), parts.items, parts.count));
        source = target->flags & NODE_VIEWS ? destination
                                            : build_call(build_base("getindex"), parts.items, parts.count);
    } else {
        source = destination = block_hold(&block, target);
    }
    if (!node_is_name(node->children[1], ".="))
        value = operation(node->children[1], source, value);
    return block_finish(&block, CALL_BASE("materialize!", destination, operand_of(value)));
}

/* ---- `@.` ---- */

static Node *dotted_name(const Node *name)
{
    return node_is_dotted_name(name)
               ? (Node *)name
               : node_at(name, build_name(symbol_from(string_format(".%s", name->name->name)->bytes)));
}

static Node *dotted_function(Node *function, bool is_operator)
{
    if (function->kind == NODE_ESCAPED || function->kind == NODE_DOTTED || node_is_name(function, ":") ||
        node_is_dotted_name(function))
        return with_dots(function);
    return is_operator ? dotted_name(function) : node_at(function, NODE(NODE_DOTTED, with_dots(function)));
}

/* The heads of loops and of `let` still bind their variables. */
static Node *with_dots_in_values(const Node *bindings)
{
    Node *copy = node_copy(bindings);
    for (uint32_t i = 0; i < copy->count; i++) {
        const Node *binding = copy->children[i];
        if (binding->kind != NODE_ASSIGN && binding->kind != NODE_FILTER)
            continue;
        copy->children[i] = node_copy(binding);
        copy->children[i]->children[binding->count - 1] = with_dots(node_last(binding));
    }
    return copy;
}

static Node *with_dots_in_child(const Node *node, uint32_t index)
{
    Node *child = node->children[index];
    switch (node->kind) {
    case NODE_CALL:
        return index ? with_dots(child) : dotted_function(child, node->flags & NODE_OPERATOR);
    case NODE_CHAIN:
    case NODE_COMPARISON:
    case NODE_UPDATE:
        return index % 2 ? dotted_name(child) : with_dots(child);
    case NODE_LET:
        return index ? with_dots(child) : with_dots_in_values(child);
    case NODE_FUNCTION:
    case NODE_LAMBDA:
        return index ? with_dots(child) : child;
    default:
        return with_dots(child);
    }
}

static Node *logical_as_calls(const Node *node)
{
    Node *function = build_name(symbol_from(node->kind == NODE_AND ? ".&&" : ".||")),
         *right = node_last(node);
    for (uint32_t i = node->count - 1; i-- > 0;)
        right = operation(function, node->children[i], right);
    return right;
}

Node *with_dots(const Node *node)
{
    thread_check_stack();
    if (node->kind == NODE_ESCAPED)
        return node->children[0];
    if (node->kind == NODE_RANGES || node->kind == NODE_KEYWORDS)
        return with_dots_in_values(node);
    Node *copy = node_copy(node);
    for (uint32_t i = 0; i < node->count; i++)
        copy->children[i] = with_dots_in_child(node, i);
    if (copy->kind == NODE_AND || copy->kind == NODE_OR)
        copy = logical_as_calls(copy);
    else if (copy->kind == NODE_ASSIGN && !node_is_keyword(copy))
        copy = NODE(NODE_UPDATE, copy->children[0], build_name(symbol_from(".=")), copy->children[1]);
    return node_flagged(node_at(node, copy), node->flags & NODE_STARTS_LINE);
}
