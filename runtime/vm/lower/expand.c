/* The first pass: applies the rewriting rules until only the kinds that can be emitted are left.
 * The bodies of methods wait until their names are resolved. */
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/syntax.h"
#include "runtime/vm/thread.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static Node *rewrite_annotation(const Context *context, const Node *node)
{
    if (node->count != 2)
        context_fail(context, node, "`::` needs a value on its left, except in a list of parameters");
    return CORE(typeassert, node->children[0], node->children[1]);
}

/* Null for a node that stays. */
static Node *rewrite(Context *context, const Node *node)
{
    if (node_is_broadcast(node))
        return rewrite_broadcast(node);
    switch (node->kind) {
    case NODE_NAME:
        if (name_is_placeholder(node->name))
            context_fail(context, node, "`%s` can be assigned to, but never read", node->name->name);
        return node_is_dotted_name(node) ? rewrite_dotted_name(node) : NULL;
    case NODE_CALL:
        return rewrite_call(context, node);
    case NODE_CHAIN:
        return rewrite_chain(node);
    case NODE_COMPARISON:
        return rewrite_comparison(node);
    case NODE_ASSIGN:
        return rewrite_assignment(context, node);
    case NODE_UPDATE:
        return node_is_dotted_name(node->children[1]) ? rewrite_dotted_update(context, node)
                                                      : rewrite_update(context, node);
    case NODE_STRING:
        return build_call(build_base("string"), node->children, node->count);
    case NODE_TUPLE:
        return rewrite_tuple(context, node);
    case NODE_FIELD:
        return build_field(node->children[0], node->name);
    case NODE_INDEX:
        return rewrite_index(context, node);
    case NODE_FIRST_INDEX:
    case NODE_LAST_INDEX:
        return rewrite_end(context, node);
    case NODE_CURLY:
        return rewrite_curly(context, node);
    case NODE_ANNOTATION:
        return rewrite_annotation(context, node);
    case NODE_WHERE:
        return rewrite_where(context, node);
    case NODE_VECTOR:
    case NODE_MATRIX:
    case NODE_COMPREHENSION:
    case NODE_TYPED_ARRAY:
        return rewrite_array(context, node);
    case NODE_GENERATOR:
        return rewrite_generator(context, node);
    case NODE_FOR:
        return rewrite_for(node);
    case NODE_WHILE:
        return rewrite_while(node);
    case NODE_LET:
        return rewrite_let(context, node);
    case NODE_TRY:
        return rewrite_try(node);
    case NODE_FUNCTION:
        return rewrite_function(context, node);
    case NODE_LAMBDA:
        return rewrite_lambda(context, node);
    case NODE_STRUCT:
    case NODE_ABSTRACT:
        return rewrite_type_declaration(context, node);
    case NODE_CONST:
        return rewrite_const(context, node);
    case NODE_GLOBAL:
    case NODE_LOCAL:
        return rewrite_declaration(context, node);
    case NODE_USING:
    case NODE_IMPORT:
        return rewrite_import(context, node);
    case NODE_EXPORT:
        return rewrite_export(context, node);
    case NODE_MACRO:
        return rewrite_macro(context, node);
    case NODE_DEFERRED:
        return syntax_parse_deferred(context->source, node);
    case NODE_MODULE:
        context_fail(context, node, "`module` is allowed only at the top level");
    case NODE_ESCAPED:
        context_refuse(context, node, "interpolation outside a string (`$`)");
    case NODE_SPLAT:
        context_fail(context, node, "`...` belongs in a call, a tuple or an array");
    case NODE_KEYWORDS:
        context_fail(context, node, "unexpected `;` before this");
    case NODE_UPPER_BOUND:
        context_fail(context, node, "`<:` without a left side belongs between a type's braces");
    default:
        return NULL;
    }
}

static Node *expand_children(Context *context, const Node *node)
{
    Node *copy = node_copy(node);
    for (uint32_t i = 0; i < node->count; i++)
        copy->children[i] = expand(context, node->children[i]);
    return copy;
}

static bool calls_include(const Node *call)
{
    const Node *function = call->children[0];
    return (function->kind == NODE_NAME || function->kind == NODE_FIELD) &&
           (strcmp(function->name->name, "include") == 0 ||
            strcmp(function->name->name, "include_string") == 0);
}

static Node *expand_call(Context *context, const Node *node)
{
    Node *call = expand_children(context, node);
    if (context->routine || !calls_include(node))
        return call;
    NodeList block = {0};
    Node *result = block_hold(&block, call);
    nodes_push(&block, CORE_ALONE(latest_world));
    return block_finish(&block, result);
}

static Node *expand_return(Context *context, const Node *node)
{
    if (!context->return_type)
        return expand_children(context, node);
    NodeList block = {0};
    Node *value = block_hold(&block, node->children[0]);
    Node *converted = block_finish(&block, build_conversion(context->return_type, value));
    return NODE(NODE_RETURN, expand(context, converted));
}

static Node *expand_kept(Context *context, const Node *node)
{
    Context inner;
    switch (node->kind) {
    case NODE_CALL:
        return expand_call(context, node);
    case NODE_RETURN:
        return expand_return(context, node);
    case NODE_SCOPE:
        inner = *context;
        inner.in_scope = true;
        return expand_children(&inner, node);
    case NODE_INDEXING:
        inner = *context;
        inner.indexing = node;
        return expand(&inner, node->children[0]);
    case NODE_STRUCT_BODY:
        inner = *context;
        inner.struct_body = node->value;
        return expand(&inner, node->children[0]);
    case NODE_CONSTANT:
    case NODE_HELD:
    case NODE_METHOD:
        return (Node *)node; /* no later pass changes these */
    case NODE_DECLARE_TYPE:
        return node_copy(node); /* the type is expanded anew for each assignment */
    default:
        return expand_children(context, node);
    }
}

Node *expand(Context *context, const Node *node)
{
    thread_check_stack();
    const Node *outer_place = context->place;
    if (node->line)
        context->place = node;
    if ((*context->allowance)-- == 0)
        context_refuse(context, node, "optional and keyword arguments nested this deeply");
    const Node *rewritten = rewrite(context, node);
    Node *result = rewritten ? expand(context, rewritten) : expand_kept(context, node);
    if (!result->line || (node->flags & ~result->flags & NODE_STARTS_LINE))
        node_at(context->place, result);
    context->place = outer_place;
    return node_flagged(result, node->flags & NODE_STARTS_LINE);
}
