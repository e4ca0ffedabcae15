/* Loops and `try`, and the scopes that they open. */
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>

static Node *soft_scope(Node *body)
{
    return node_flagged(NODE(NODE_SCOPE, body), NODE_SOFT);
}

bool node_escapes(const Node *node, NodeKind exit)
{
    thread_check_stack();
    if (node->kind == exit)
        return true;
    bool is_loop = node->kind == NODE_FOR || node->kind == NODE_WHILE;
    if (node->kind == NODE_FUNCTION || node->kind == NODE_LAMBDA || (is_loop && exit != NODE_RETURN))
        return false;
    for (uint32_t i = 0; i < node->count; i++)
        if (node->children[i]->kind != NODE_GENERATOR && node_escapes(node->children[i], exit))
            return true;
    return false;
}

/* In `for i in a, j in b` each pass has an `i` of its own too. */
static Node *with_fresh_outer_variables(const Node *ranges, Node *body)
{
    NodeList names = {0}, outer = {0}, inner = {0};
    for (uint32_t i = 0; i + 1 < ranges->count; i++)
        if (!(ranges->children[i]->flags & NODE_OUTER))
            find_assigned_names(ranges->children[i]->children[0], &names);
    if (names.count == 0)
        return body;
    for (uint32_t i = 0; i < names.count; i++)
        block_bind(&inner, names.items[i], block_hold(&outer, names.items[i]));
    nodes_push(&inner, body);
    return block_finish(&outer, build_scope(&inner, NODE_SOFT));
}

static Node *build_loop(const Node *range, Node *body, unsigned flags)
{
    NodeList block = {0}, pass = {0};
    Node *collection = block_hold(&block, range->children[1]);
    Node *next = block_hold_mutable(&block, CALL_BASE("iterate", collection));
    Node *element = build_field(next, box_int(1));
    if (range->flags & NODE_OUTER) {
        nodes_push(&block, node_flagged(node_copy(range->children[0]), NODE_OUTER));
        nodes_push(&pass, NODE(NODE_ASSIGN, range->children[0], element));
    } else {
        block_bind(&pass, range->children[0], element);
    }
    nodes_push(&pass, body);
    Node *more = NODE(NODE_NOT, CORE(identical, next, build_nothing()));
    Node *step = build_replacement(next, CALL_BASE("iterate", collection, build_field(next, box_int(2))));
    return block_finish(&block,
                        node_flagged(NODE(NODE_LOOP, more, build_scope(&pass, NODE_SOFT), step), flags));
}

Node *rewrite_for(const Node *node)
{
    const Node *ranges = node->children[0];
    Node *loop = with_fresh_outer_variables(ranges, node->children[1]);
    for (uint32_t i = ranges->count; i-- > 0;)
        loop = build_loop(ranges->children[i], loop, i > 0 ? NODE_INNER_LOOP : 0);
    return loop;
}

Node *rewrite_while(const Node *node)
{
    return NODE(NODE_LOOP, node->children[0], soft_scope(node->children[1]), build_nothing());
}

/* The variable is assigned like any other, so it may be a local of an outer scope. */
static Node *build_handler(Node *variable, Node *body)
{
    NodeList handler = {0};
    if (variable->kind != NODE_ABSENT)
        nodes_push(&handler, NODE(NODE_ASSIGN, variable, build_field(CORE_ALONE(thrown), box_int(1))));
    nodes_push(&handler, body);
    return build_scope(&handler, NODE_SOFT);
}

Node *rewrite_try(const Node *node)
{
    Node *handler = node->children[2], *otherwise = node->children[3], *cleanup = node->children[4];
    Node *body = soft_scope(node->children[0]);
    if (handler->kind != NODE_ABSENT)
        body = NODE(NODE_CATCH, body, build_handler(node->children[1], handler),
                    otherwise->kind == NODE_ABSENT ? otherwise : soft_scope(otherwise));
    return cleanup->kind == NODE_ABSENT ? body : NODE(NODE_FINALLY, body, soft_scope(cleanup));
}
