/* The start of a method that has keywords. They arrive as a Base.Keywords, whose type has their names,
 * so for each set of names the JIT folds all the searching away. */
#include "runtime/vm/heap.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/lower/signature.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"

#include <stddef.h>
#include <stdint.h>

/* From 1, or 0 if the tuple lacks it. */
static size_t position_in(Value names, Value name)
{
    for (size_t i = 0; i < field_count(names); i++)
        if (field_get(names, i) == name)
            return i + 1;
    return 0;
}

static Value keyword_names(const Type *keywords)
{
    return keywords->parameters[0];
}

DEFINE_INTRINSIC(keyword_position)
{
    return box_int((int64_t)position_in(keyword_names(arguments[0]), arguments[1]));
}

/* The names of the keywords that are not in `known`, after the first `kept` of those. */
static Value names_beyond(const Type *keywords, Value known, size_t kept)
{
    Value names = keyword_names(keywords);
    LIST(Value) result = {0};
    for (size_t i = 0; i < kept; i++)
        LIST_PUSH(&result, field_get(known, i));
    for (size_t i = 0; i < field_count(names); i++)
        if (!position_in(known, field_get(names, i)))
            LIST_PUSH(&result, field_get(names, i));
    return tuple_new(result.items, result.count);
}

DEFINE_INTRINSIC(other_keywords)
{
    return names_beyond(arguments[0], arguments[1], 0);
}

DEFINE_INTRINSIC(joined_keywords)
{
    return names_beyond(arguments[0], arguments[1], field_count(arguments[1]));
}

static Node *other_names(const Signature *signature, Node *given)
{
    NameList names = {0};
    for (uint32_t i = 0; i < signature->keywords.count; i++)
        LIST_PUSH(&names, signature->keywords.items[i].name->name);
    return CORE(other_keywords, CORE(typeof, given),
                build_constant(tuple_new((const Value *)names.items, names.count)));
}

static Node *other_values(const Signature *signature, Node *given)
{
    if (!given)
        return build_base("no_keywords");
    if (signature->keywords.count == 0)
        return given;
    Node *names = CORE(new, CORE(apply_type, build_base("Val"), other_names(signature, given)));
    return CALL_BASE("select_keywords", given, given, names);
}

static Node *keyword_value(const Parameter *keyword, Node *given)
{
    Node *name = build_constant(keyword->name->name);
    Node *value = keyword->fallback ? keyword->fallback : CORE(throw, CALL_BASE("UndefKeywordError", name));
    if (!given)
        return value;
    NodeList block = {0};
    Node *position = block_hold(&block, CORE(keyword_position, CORE(typeof, given), name));
    Node *passed = CORE(getfield, build_field(given, box_int(1)), position);
    return block_finish(&block,
                        NODE(NODE_IF, CORE(identical, position, build_constant(box_int(0))), value, passed));
}

/* The `where` variable that only this keyword's type determines, or null. */
static Node *variable_of_keyword(const Context *context, const Signature *signature, uint32_t index)
{
    const Node *type = signature->keywords.items[index].type;
    NodeList earlier = {0};
    for (uint32_t i = 0; i < signature->positional.count; i++)
        if (signature->positional.items[i].type)
            nodes_push(&earlier, signature->positional.items[i].type);
    if (signature->callee)
        nodes_push(&earlier, signature->callee);
    for (uint32_t i = 0; i < index; i++)
        if (signature->keywords.items[i].type)
            nodes_push(&earlier, signature->keywords.items[i].type);
    NodeList known = variables_used(context, &signature->variables, &earlier);
    for (uint32_t i = 0, next_known = 0; i < signature->variables.count; i++) {
        Node *variable = signature->variables.items[i];
        if (next_known < known.count && known.items[next_known] == variable) {
            next_known++;
        } else if (node_mentions(type, type_variable_name(context, variable)->name)) {
            if (type->kind != NODE_NAME)
                context_refuse(context, type, "a `where` variable that is only part of a keyword's type");
            return variable;
        }
    }
    return NULL;
}

/* A keyword's value is checked against its type, and never converted. */
static Node *check_type(const Parameter *keyword, Node *value, Node *type)
{
    Node *what = build_constant(string_format("keyword argument %s", keyword->name->name->name));
    return NODE(NODE_OR, CORE(isa, value, type), CORE(throw, CALL_BASE("TypeError", what, type, value)));
}

static Node *bind_keyword(const Context *context, const Signature *signature, uint32_t index, Node *given,
                          Node *body)
{
    const Parameter *keyword = &signature->keywords.items[index];
    NodeList outer = {0}, inner = {0};
    Node *value = block_hold(&outer, keyword_value(keyword, given));
    Node *variable = keyword->type ? variable_of_keyword(context, signature, index) : NULL;
    if (variable)
        block_bind(&inner, keyword->type, CORE(typeof, value));
    if (keyword->type && variable != NULL && variable->kind != NODE_NAME)
        nodes_push(&outer, check_type(keyword, value, node_last(variable)));
    else if (keyword->type && !variable)
        nodes_push(&outer, check_type(keyword, value, keyword->type));
    block_bind(&inner, keyword->name, value);
    nodes_push(&inner, body);
    return block_finish(&outer, build_scope(&inner, 0));
}

Node *keywords_bind(const Context *context, const Signature *signature, Node *given, const NodeList *call,
                    Node *body)
{
    if (signature->other_keywords) {
        NodeList inner = {0};
        block_bind(&inner, signature->other_keywords, other_values(signature, given));
        nodes_push(&inner, body);
        body = build_scope(&inner, 0);
    }
    /* Each default sees only the keywords before it. */
    for (uint32_t i = signature->keywords.count; i-- > 0;)
        body = bind_keyword(context, signature, i, given, body);
    if (!given || signature->other_keywords)
        return body;
    Node *all_known = CORE(identical, other_names(signature, given), build_constant(tuple_new(NULL, 0)));
    Node *error = CALL_BASE("keyword_error", given, node_from_list(NODE_TUPLE, call));
    return NODE(NODE_BLOCK, NODE(NODE_OR, all_known, CORE(throw, error)), body);
}
