/* The macros that start tasks and wait for them. Every task has a thread, so the choice of a pool or a
 * schedule changes nothing. */
#include "runtime/vm/lower/macro_use.h"
#include "runtime/vm/thread.h"

#include <string.h>

static void check_option(const Use *use, const char *first, const char *second)
{
    const Node *option = use->arguments[0];
    if (use->count > 1 && !(node_is_constant(option, type_symbol) &&
                            (!strcmp(option->name->name, first) || !strcmp(option->name->name, second))))
        context_fail(use->context, option, "expected `:%s` or `:%s`", first, second);
}

/* Puts a variable in the place of each `$value`, and adds its binding. */
static Node *with_values_bound(const Node *node, NodeList *bindings)
{
    thread_check_stack();
    if (node->kind == NODE_ESCAPED) {
        Node *name = build_name(symbol_from(string_format("#value%u", bindings->count)->bytes));
        nodes_push(bindings, NODE(NODE_ASSIGN, name, node->children[0]));
        return name;
    }
    Node *copy = node_copy(node);
    for (uint32_t i = 0; node->kind != NODE_MACRO && i < node->count; i++)
        copy->children[i] = with_values_bound(node->children[i], bindings);
    return copy;
}

static Node *start_task(const Use *use, const char *starter)
{
    NodeList bindings = {0};
    Node *task =
        build_lambda(use->context, node_leaf(NODE_TUPLE, NULL), with_values_bound(use->last, &bindings));
    Node *call = call_home(use, starter, &task, 1);
    return bindings.count ? NODE(NODE_LET, node_from_list(NODE_BLOCK, &bindings), call) : call;
}

Node *macro_spawn(const Use *use)
{
    check_option(use, "default", "interactive");
    return start_task(use, "spawn");
}

Node *macro_async(const Use *use)
{
    return start_task(use, "start_beside");
}

static Node *with_tasks_noted(const Node *node, Node *group)
{
    thread_check_stack();
    Node *copy = node_copy(node);
    for (uint32_t i = 0; !node_is_macro(node, "@sync") && i < node->count; i++)
        copy->children[i] = with_tasks_noted(node->children[i], group);
    if (!node_is_macro(node, "@async") && !node_is_macro(node, "@spawn"))
        return copy;
    return node_flagged(node_at(node, CALL_BASE("join_group!", group, copy)), node->flags & NODE_STARTS_LINE);
}

Node *macro_sync(const Use *use)
{
    NodeList body = {0};
    Node *group = build_name(symbol_from("#group"));
    Node *value = block_hold(&body, with_tasks_noted(use->last, group));
    nodes_push(&body, CALL_BASE("wait_for_group", group));
    return NODE(NODE_LET, NODE(NODE_BLOCK, NODE(NODE_ASSIGN, group, call_home(use, "TaskGroup", NULL, 0))),
                block_finish(&body, value));
}

Node *macro_threads(const Use *use)
{
    check_option(use, "static", "dynamic");
    if (use->last->kind != NODE_FOR || use->last->children[0]->count != 1)
        context_fail(use->context, use->last, "`@threads` needs a `for` loop over one range");
    const Node *range = use->last->children[0]->children[0];
    Node *body = use->last->children[1];
    if (node_escapes(body, NODE_BREAK) || node_escapes(body, NODE_RETURN))
        context_refuse(use->context, use->last, "`break` or `return` in a `@threads` loop");
    if (node_escapes(body, NODE_CONTINUE))
        body = NODE(NODE_LOOP, build_constant(value_true), body, node_leaf(NODE_BREAK, NULL));
    Node *pass = build_lambda(use->context, NODE(NODE_TUPLE, range->children[0]),
                              NODE(NODE_BLOCK, body, build_nothing()));
    return call_home(use, "parallel_for", (Node *[]){pass, range->children[1]}, 2);
}
