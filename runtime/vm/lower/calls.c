/* Calls: keywords, splatting, the operators that are no ordinary calls, intrinsics and `ccall`. */
#include "runtime/vm/heap.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>

/* The first child that gives a keyword, or null. */
static const Node *find_keyword(const Node *node)
{
    for (uint32_t i = 0; i < node->count; i++)
        if (node->children[i]->kind == NODE_KEYWORDS || node_is_keyword(node->children[i]))
            return node->children[i];
    return NULL;
}

/* Each plain argument has a tuple of its own, in which the JIT still sees a constant. */
static Node *rewrite_splatted(const Node *call)
{
    Node *apply = node_new(NODE_APPLY, call->children, call->count);
    for (uint32_t i = 1; i < call->count; i++) {
        Node *argument = call->children[i];
        apply->children[i] =
            argument->kind == NODE_SPLAT ? CALL_BASE("spread", argument->children[0]) : CORE(tuple, argument);
    }
    return apply;
}

/* ---- Keywords ---- */

typedef struct {
    Node *merged; /* all before the current run of named ones, or null */
    NameList names;
    NodeList values;
    bool may_be_empty;
} Keywords;

static void merge_keywords(Keywords *keywords, Node *more)
{
    keywords->merged = keywords->merged ? CALL_BASE("merge_keywords", keywords->merged, more) : more;
}

static void finish_named(Keywords *keywords)
{
    if (keywords->names.count == 0)
        return;
    NodeList block = {0};
    Node *names = build_constant(tuple_new((const Value *)keywords->names.items, keywords->names.count));
    Node *values = block_hold(&block, build_tuple(&keywords->values));
    Node *type = CORE(apply_type, build_base("Keywords"), names, CORE(typeof, values));
    merge_keywords(keywords, block_finish(&block, CORE(new, type, values)));
    keywords->names.count = keywords->values.count = 0;
    keywords->may_be_empty = false;
}

static void add_named(const Context *context, Keywords *keywords, const Node *name, Node *value)
{
    for (uint32_t i = 0; i < keywords->names.count; i++)
        if (keywords->names.items[i] == name->name)
            context_fail(context, name, "the keyword `%s` is given twice", name->name->name);
    LIST_PUSH(&keywords->names, name->name);
    nodes_push(&keywords->values, value);
}

static void add_keyword(const Context *context, Keywords *keywords, Node *item)
{
    if (item->kind == NODE_NAME || item->kind == NODE_FIELD) {
        add_named(context, keywords, item, item);
    } else if (item->kind == NODE_ASSIGN && item->children[0]->kind == NODE_NAME) {
        add_named(context, keywords, item->children[0], item->children[1]);
    } else if (item->kind == NODE_SPLAT || node_is_infix(item, "=>")) {
        finish_named(keywords);
        Node *pairs = item->kind == NODE_SPLAT ? item->children[0] : CORE(tuple, item);
        merge_keywords(keywords, CALL_BASE("keywords_from", pairs));
    } else {
        context_fail(context, item, "expected a keyword argument");
    }
}

static Node *rewrite_keyword_call(const Context *context, const Node *call)
{
    NodeList block = {0}, arguments = {0};
    Keywords keywords = {.may_be_empty = true};
    nodes_push(&arguments, build_absent());
    for (uint32_t i = 0; i < call->count; i++) {
        Node *argument = call->children[i];
        if (argument->kind == NODE_KEYWORDS)
            for (uint32_t k = 0; k < argument->count; k++)
                add_keyword(context, &keywords, argument->children[k]);
        else if (node_is_keyword(argument))
            add_keyword(context, &keywords,
                        NODE(NODE_ASSIGN, argument->children[0], block_hold(&block, argument->children[1])));
        else
            nodes_push(&arguments, block_hold_argument(&block, argument));
    }
    finish_named(&keywords);
    Node *plain = node_new(NODE_CALL, arguments.items + 1, arguments.count - 1);
    if (!keywords.merged)
        return block_finish(&block, plain);
    Node *given = arguments.items[0] = block_hold(&block, keywords.merged);
    Node *full = build_call(build_base("keyword_call"), arguments.items, arguments.count);
    if (keywords.may_be_empty)
        full = NODE(NODE_IF, CORE(isa, given, build_base("NoKeywords")), plain, full);
    return block_finish(&block, full);
}

/* ---- Tuples ---- */

/* Its elements are gathered as a call's keywords are. */
static Node *rewrite_named_tuple(const Context *context, const Node *node)
{
    Keywords keywords = {0};
    for (uint32_t i = 0; i < node->count; i++) {
        Node *item = node->children[i];
        if (item->kind == NODE_KEYWORDS && i == 0)
            for (uint32_t k = 0; k < item->count; k++)
                add_keyword(context, &keywords, item->children[k]);
        else if (node_is_keyword(item) || (item->kind == NODE_SPLAT && i > 0))
            add_keyword(context, &keywords, item);
        else
            context_fail(context, item, "each element of a named tuple needs a name");
    }
    finish_named(&keywords);
    return CALL_BASE("values", keywords.merged ? keywords.merged : build_base("no_keywords"));
}

Node *rewrite_tuple(Context *context, const Node *node)
{
    if (find_keyword(node))
        return rewrite_named_tuple(context, node);
    if (node_has_child(node, NODE_SPLAT))
        return build_call(build_base("tuple"), node->children, node->count);
    return build_intrinsic(INTRINSIC_tuple, node_new(NODE_INTRINSIC, node->children, node->count));
}

/* ---- ccall ---- */

static Node *foreign_function(Node *function)
{
    if (node_is_constant(function, type_symbol) || node_is_constant(function, type_string))
        return CORE(c_symbol, function, build_nothing());
    if (function->kind == NODE_TUPLE && function->count == 2)
        return CORE(c_symbol, function->children[0], function->children[1]);
    return CALL_BASE("c_function", function);
}

/* A last type with `...` stands for all the remaining arguments. */
static NodeList declared_types(const Context *context, const Node *call)
{
    enum { FIRST_ARGUMENT = 4 };
    if (call->count < FIRST_ARGUMENT || call->children[3]->kind != NODE_TUPLE ||
        node_has_child(call, NODE_SPLAT) || find_keyword(call))
        context_fail(context, call,
                     "expected `ccall(function, result type, (argument types...), arguments...)`");
    const Node *written = call->children[3];
    bool variadic = written->count > 0 && node_last(written)->kind == NODE_SPLAT;
    uint32_t given = call->count - FIRST_ARGUMENT;
    NodeList types = {0};
    nodes_append(&types, written->children, written->count - variadic);
    while (variadic && types.count < given)
        nodes_push(&types, node_last(written)->children[0]);
    if (types.count != given)
        context_fail(context, call, "this `ccall` has types for %u of its arguments, and passes %u",
                     types.count, given);
    return types;
}

static Node *rewrite_ccall(const Context *context, const Node *call)
{
    NodeList types = declared_types(context, call), block = {0}, operands = {0}, signature = {0};
    Node *function = call->children[1];
    bool is_service = context->source->library && node_is_constant(function, type_symbol);
    nodes_push(&signature, build_constant(type_tuple));
    for (uint32_t i = 0; i < types.count; i++)
        nodes_push(&signature, block_hold(&block, types.items[i]));
    nodes_push(&operands, call->children[2]);
    nodes_push(&operands, is_service ? function : foreign_function(function));
    nodes_push(&operands, node_from_list(NODE_CURLY, &signature));
    for (uint32_t i = 0; i < types.count; i++) {
        Node *argument = call->children[call->count - types.count + i];
        nodes_push(&operands, node_is_name(types.items[i], "Any")
                                  ? argument
                                  : CALL_BASE("c_argument", signature.items[i + 1], argument));
    }
    IntrinsicId intrinsic = is_service ? INTRINSIC_call_service : INTRINSIC_call_foreign;
    return block_finish(&block, build_intrinsic(intrinsic, node_from_list(NODE_INTRINSIC, &operands)));
}

static Node *rewrite_intrinsic(const Context *context, const Node *call)
{
    const char *name = call->children[0]->name->name;
    if (!context->source->library)
        context_refuse(context, call, "the module `Core`");
    IntrinsicId id = intrinsic_find(name);
    if (id == INTRINSIC_COUNT)
        context_fail(context, call, "there is no intrinsic `%s`", name);
    int64_t count = call->count - 1;
    if (count < intrinsics[id].least || (intrinsics[id].most >= 0 && count > intrinsics[id].most))
        context_fail(context, call, "`Core.%s` has the wrong number of arguments", name);
    return build_intrinsic(id, node_new(NODE_INTRINSIC, call->children + 1, call->count - 1));
}

/* ---- Operators ---- */

/* Whether the value is a Bool whatever methods the program defines. */
static bool is_test(const Node *node)
{
    return node_is_infix(node, "isa") || node_is_infix(node, "===") || node_is_infix(node, "!==");
}

/* Base has special cases for a literal exponent. A program may have a `^` of its own. */
static Node *rewrite_literal_power(const Context *context, Node *function, Node *base, Node *exponent)
{
    NodeList block = {0};
    base = block_hold(&block, base);
    Node *power = CALL_BASE("literal_pow", base, build_val(unbox_int(exponent->value)));
    if (!context->source->library)
        power = NODE(NODE_IF, CORE(identical, function, build_base("^")), power,
                     NODE(NODE_CALL, function, base, exponent));
    return block_finish(&block, power);
}

/* Tests of identity and type are intrinsics, from which the JIT learns a variable's type. */
static Node *rewrite_operator(const Context *context, const Node *call)
{
    Node *function = call->children[0], *left = call->children[1], *right = node_last(call);
    if (call->count == 2)
        return node_is_name(function, "!") && is_test(left) ? NODE(NODE_NOT, left) : NULL;
    if (node_is_name(function, "isa"))
        return CORE(isa, left, right);
    if (node_is_name(function, "===") || node_is_name(function, "≡"))
        return CORE(identical, left, right);
    if (node_is_name(function, "!==") || node_is_name(function, "≢"))
        return NODE(NODE_NOT, CORE(identical, left, right));
    if (node_is_name(function, "^") && node_is_constant(right, type_int64))
        return rewrite_literal_power(context, function, left, right);
    return NULL;
}

/* `ntuple(f, 4)` gets its length as a type, so that the tuple's is known. The name may be the program's. */
static Node *rewrite_literal_ntuple(const Node *call)
{
    Node *count = call->children[2];
    return CALL_BASE("literal_ntuple", call->children[0], call->children[1],
                     build_val(unbox_int(count->value)));
}

/* `Val(4)` becomes a constant, so that its type is known. The name may be the program's. */
static Node *rewrite_literal_val(const Node *call)
{
    Node *number = call->children[1];
    return CALL_BASE("literal_val", call->children[0], number, build_val(unbox_int(number->value)));
}

Node *rewrite_call(Context *context, const Node *node)
{
    const Node *function = node->children[0];
    Node *special = node->flags & NODE_OPERATOR ? rewrite_operator(context, node) : NULL;
    if (special)
        return special;
    if (function->kind == NODE_FIELD && node_is_name(function->children[0], "Core"))
        return rewrite_intrinsic(context, node);
    if (node_is_name(function, "ccall"))
        return rewrite_ccall(context, node);
    if (context->struct_body &&
        node_is_name(function->kind == NODE_CURLY ? function->children[0] : function, "new"))
        return rewrite_new(context, node);
    if (find_keyword(node))
        return rewrite_keyword_call(context, node);
    if (node_has_child(node, NODE_SPLAT))
        return rewrite_splatted(node);
    if (node_is_name(function, "ntuple") && node->count == 3 && node_is_constant(node_last(node), type_int64))
        return rewrite_literal_ntuple(node);
    if (node_is_name(function, "Val") && node->count == 2 && node_is_constant(node_last(node), type_int64))
        return rewrite_literal_val(node);
    return NULL;
}

/* `a < b < c` computes `b` once and first, as Julia does, and `c` only if it has to. */
Node *rewrite_comparison(const Node *node)
{
    NodeList block = {0}, tests = {0};
    Node *left = node->children[0], *right = block_hold(&block, node->children[2]);
    nodes_push(&tests, node_flagged(NODE(NODE_CALL, node->children[1], left, right), NODE_OPERATOR));
    for (uint32_t i = 4; i < node->count; i += 2) {
        NodeList step = {0};
        left = right;
        right = node->children[i];
        if (i + 1 < node->count) {
            right = block_hold_mutable(&block, build_nothing());
            nodes_push(&step, build_replacement(right, node->children[i]));
        }
        nodes_push(&tests,
                   block_finish(&step, node_flagged(NODE(NODE_CALL, node->children[i - 1], left, right),
                                                    NODE_OPERATOR)));
    }
    return block_finish(&block, node_from_list(NODE_AND, &tests));
}

/* Strings are joined in one call, which copies each once. */
Node *rewrite_chain(const Node *node)
{
    bool has_string = false;
    for (uint32_t i = 0; i < node->count; i++) {
        const Node *part = node->children[i];
        if (i % 2 == 1 && !node_is_name(part, "*"))
            return NULL;
        has_string |= part->kind == NODE_STRING || node_is_constant(part, type_string);
    }
    if (!has_string)
        return NULL;
    NodeList factors = {0};
    for (uint32_t i = 0; i < node->count; i += 2)
        nodes_push(&factors, node->children[i]);
    return build_call(node->children[1], factors.items, factors.count);
}
