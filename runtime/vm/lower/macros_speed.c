/* The macros that make code faster: hints to the JIT, views, and `@.`. */
#include "runtime/vm/lower/macro_use.h"
#include "runtime/vm/thread.h"

/* ---- Inlining and bounds ---- */

/* On a definition or alone in its body. On anything else it changes no result, and is dropped. */
static Node *hint_inlining(const Use *use, Inlining inlining, unsigned flags)
{
    if (use->count == 0) {
        if (use->context->routine)
            use->context->routine->inlining = inlining;
        return build_nothing();
    }
    Node *copy = node_copy(use->last), *subject = copy;
    while (subject->kind == NODE_MACRO && subject->count > 1)
        subject = subject->children[subject->count - 1] = node_copy(node_last(subject));
    if (subject->kind == NODE_FUNCTION || subject->kind == NODE_LAMBDA)
        subject->flags |= flags;
    return copy;
}

Node *macro_inline(const Use *use)
{
    return hint_inlining(use, INLINE_ALWAYS, NODE_INLINE);
}

Node *macro_noinline(const Use *use)
{
    return hint_inlining(use, INLINE_NEVER, NODE_NOINLINE);
}

Node *macro_propagate_inbounds(const Use *use)
{
    return hint_inlining(use, INLINE_WITH_INBOUNDS, NODE_PROPAGATES);
}

Node *macro_inbounds(const Use *use)
{
    return NODE(NODE_INBOUNDS, use->last);
}

Node *macro_boundscheck(const Use *use)
{
    return NODE(NODE_IF, CORE_ALONE(checks_bounds), use->last);
}

/* ---- Reductions in any order ---- */

static bool is_same_name(const Node *a, const Node *b)
{
    return a->kind == NODE_NAME && b->kind == NODE_NAME && a->name == b->name;
}

/* Null unless the function is one by which a loop accumulates. */
static Node *reduction_step(const Node *function, Node *total, Node *term)
{
    const char *name = node_is_name(function, "+")   ? "add_in_any_order"
                       : node_is_name(function, "-") ? "subtract_in_any_order"
                       : node_is_name(function, "*") ? "multiply_in_any_order"
                                                     : NULL;
    return name ? NODE(NODE_ASSIGN, total, CALL_BASE(name, total, term)) : NULL;
}

/* For `total += term`, `total = total + term` and `total = muladd(a, b, total)`. Otherwise null. */
static Node *as_reduction(const Node *node)
{
    if ((node->kind != NODE_UPDATE && node->kind != NODE_ASSIGN) || node->children[0]->kind != NODE_NAME ||
        node->flags & NODE_LISTED)
        return NULL;
    Node *total = node->children[0], *value = node_last(node);
    if (node->kind == NODE_UPDATE)
        return reduction_step(node->children[1], total, value);
    if (value->kind != NODE_CALL || node_has_child(value, NODE_SPLAT))
        return NULL;
    if (value->count == 3 && is_same_name(value->children[1], total))
        return reduction_step(value->children[0], total, value->children[2]);
    if (value->count == 4 && node_is_name(value->children[0], "muladd") &&
        is_same_name(node_last(value), total))
        return reduction_step(build_name(symbol_from("+")), total,
                              CALL_BASE("*", value->children[1], value->children[2]));
    return NULL;
}

static Node *fast_function(Node *function)
{
    static const char *const NAMES[] = {"/", "sqrt", "max", "min"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (node_is_name(function, NAMES[i]))
            return CALL_BASE("fast_form", function);
    return function;
}

/* Only the sums and products that a loop carries are reordered, so that the rest gives the same digits. */
static Node *loosened(const Node *node, bool has_fast_functions)
{
    thread_check_stack();
    Node *copy = node_copy(node);
    for (uint32_t i = 0; i < node->count && !node_is_macro(node, "@."); i++) {
        const bool is_head = i == 0 && (node->kind == NODE_FUNCTION || node->kind == NODE_LET ||
                                        node->kind == NODE_FOR || node->kind == NODE_MACRO);
        copy->children[i] = is_head ? node->children[i] : loosened(node->children[i], has_fast_functions);
    }
    if (has_fast_functions && copy->kind == NODE_CALL)
        copy->children[0] = fast_function(copy->children[0]);
    if (copy->kind == NODE_CALL && copy->children[0]->kind != NODE_NAME)
        copy->flags &= ~NODE_OPERATOR;
    Node *reduction = as_reduction(copy);
    return reduction ? node_flagged(node_at(node, reduction), node->flags & NODE_STARTS_LINE) : copy;
}

Node *macro_simd(const Use *use)
{
    const Node *loop = use->last;
    if (use->count > 1 && !node_is_name(use->arguments[0], "ivdep"))
        context_fail(use->context, use->arguments[0], "expected `ivdep`");
    if (loop->kind != NODE_FOR || loop->children[0]->count != 1 ||
        loop->children[0]->children[0]->children[0]->kind != NODE_NAME)
        context_fail(use->context, loop, "`@simd` needs a `for` loop with one variable");
    if (node_escapes(loop->children[1], NODE_BREAK) || node_escapes(loop->children[1], NODE_CONTINUE))
        context_fail(use->context, loop, "`break` and `continue` are not allowed in a `@simd` loop");
    return loosened(loop, false);
}

Node *macro_fastmath(const Use *use)
{
    return loosened(use->last, true);
}

/* ---- Views and dots ---- */

Node *macro_view(const Use *use)
{
    NodeList block = {0}, arguments = {0};
    if (use->last->kind != NODE_INDEX)
        context_fail(use->context, use->last, "`@view` needs an indexing expression, as in `@view a[2:end]`");
    nodes_push(&arguments, build_absent());
    Node *collection = index_parts(use->context, &block, use->last, &arguments);
    arguments.items[0] = collection;
    return block_finish(&block, call_home(use, "view", arguments.items, arguments.count));
}

/* The flag means nothing on the target of an assignment. */
static Node *with_views(const Node *node)
{
    thread_check_stack();
    Node *copy = node_copy(node);
    for (uint32_t i = 0; i < node->count; i++)
        copy->children[i] = with_views(node->children[i]);
    return node_flagged(copy, node->kind == NODE_INDEX ? NODE_VIEWS : 0);
}

Node *macro_views(const Use *use)
{
    return with_views(use->last);
}

Node *macro_dots(const Use *use)
{
    return with_dots(use->last);
}
