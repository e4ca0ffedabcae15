/* The macros that make types: `@NamedTuple`, `@kwdef` and `@enum`. */
#include "runtime/vm/lower/macro_use.h"

static Node *method(const Use *use, Node *signature, Node *body)
{
    return node_at(use->last, NODE(NODE_FUNCTION, signature, body));
}

/* The name that a member declares, or null if it is no field. */
static Node *field_name(Node *member)
{
    Node *field = member->kind == NODE_ASSIGN ? member->children[0] : member;
    field = field->kind == NODE_ANNOTATION && field->count == 2 ? field->children[0] : field;
    return field->kind == NODE_NAME ? field : NULL;
}

Node *macro_named_tuple(const Use *use)
{
    NodeList names = {0}, types = {0};
    nodes_push(&types, build_constant(type_tuple));
    for (uint32_t i = 0; i < use->count; i++) {
        Node *member = use->arguments[i];
        if (member->kind == NODE_ASSIGN || !field_name(member))
            context_fail(use->context, member, "expected `name` or `name::Type`");
        nodes_push(&names, build_constant(field_name(member)->name));
        nodes_push(&types, member->kind == NODE_NAME ? build_constant(type_any) : member->children[1]);
    }
    return NODE(NODE_CURLY, build_constant(type_named_tuple), build_tuple(&names),
                node_from_list(NODE_CURLY, &types));
}

/* ---- @kwdef ---- */

static Node *keyword_constructor(const Use *use, Node *callee, const NodeList *variables, Node *keywords,
                                 const NodeList *names)
{
    NodeList head = {0};
    nodes_push(&head, NODE(NODE_CALL, callee, keywords));
    nodes_append(&head, variables->items, variables->count);
    return method(use, node_from_list(NODE_WHERE, &head), build_call(callee, names->items, names->count));
}

Node *macro_kwdef(const Use *use)
{
    if (use->last->kind != NODE_STRUCT)
        context_fail(use->context, use->last, "`@kwdef` needs a `struct`");
    NodeList block = {0}, names = {0}, parameters = {0}, variables = {0};
    Node *declaration = node_copy(use->last),
         *body = declaration->children[1] = node_copy(node_last(use->last));
    for (uint32_t i = 0; i < body->count; i++) {
        Node *member = body->children[i], *name = field_name(member);
        if (!name)
            continue;
        const bool has_default = member->kind == NODE_ASSIGN;
        nodes_push(&names, name);
        nodes_push(&parameters, has_default ? NODE(NODE_ASSIGN, name, member->children[1]) : name);
        body->children[i] = has_default ? member->children[0] : member;
    }
    nodes_push(&block, declaration);
    Node *head = declaration->children[0], *keywords = node_from_list(NODE_KEYWORDS, &parameters);
    head = node_is_infix(head, "<:") ? head->children[1] : head;
    if (names.count)
        nodes_push(&block, keyword_constructor(use, head->kind == NODE_CURLY ? head->children[0] : head,
                                               &variables, keywords, &names));
    if (names.count && head->kind == NODE_CURLY) {
        Node *applied = node_copy(head);
        nodes_append(&variables, head->children + 1, head->count - 1);
        for (uint32_t i = 1; i < head->count; i++)
            applied->children[i] = type_variable_name(use->context, head->children[i]);
        nodes_push(&block, keyword_constructor(use, applied, &variables, keywords, &names));
    }
    return block_finish(&block, build_nothing());
}

/* ---- @enum ---- */

static Node *enum_struct(const Use *use, Node *name, Node *integer)
{
    Node *value = build_hidden_name(1), *head = NODE(NODE_CALL, build_name(symbol_from("<:")), name,
                                                     NODE(NODE_CURLY, build_base("Enum"), integer));
    Node *constructor =
        method(use, NODE(NODE_CALL, name, NODE(NODE_ANNOTATION, value, build_base("Integer"))),
               NODE(NODE_CALL, build_name(symbol_from("new")), CALL_BASE("checked_enum_value", name, value)));
    Node *field = NODE(NODE_ANNOTATION, build_name(symbol_from("value")), integer);
    return node_at(use->last, NODE(NODE_STRUCT, node_flagged(head, NODE_OPERATOR),
                                   NODE(NODE_BLOCK, field, constructor)));
}

/* `Base.function(::Type{name}) = values` */
static Node *enum_method(const Use *use, const char *function, Node *name, const NodeList *values)
{
    Node *callee = NODE(NODE_FIELD, build_constant(module_base));
    callee->name = symbol_from(function);
    return method(use,
                  NODE(NODE_CALL, callee, NODE(NODE_ANNOTATION, NODE(NODE_CURLY, build_base("Type"), name))),
                  build_tuple(values));
}

Node *macro_enum(const Use *use)
{
    require_top_level(use->context, use->last, "`@enum`");
    Node *head = use->arguments[0], *previous = build_nothing();
    const bool is_typed = head->kind == NODE_ANNOTATION && head->count == 2,
               is_block = use->count == 2 && use->last->kind == NODE_BLOCK;
    Node *name = is_typed ? head->children[0] : head;
    NodeList block = {0}, members = {0}, symbols = {0};
    nodes_push(&block, enum_struct(use, name, is_typed ? head->children[1] : build_constant(type_int32)));
    for (uint32_t i = 0; i < (is_block ? use->last->count : use->count - 1); i++) {
        Node *item = is_block ? use->last->children[i] : use->arguments[i + 1];
        Node *member = item->kind == NODE_ASSIGN ? item->children[0] : item;
        if (member->kind != NODE_NAME)
            context_fail(use->context, item, "expected `name` or `name = value`");
        Node *value = item->kind == NODE_ASSIGN ? item->children[1] : CALL_BASE("next_enum_value", previous);
        nodes_push(&block, NODE(NODE_CONST, NODE(NODE_ASSIGN, member, CALL_BASE("new_enum", name, value))));
        nodes_push(&members, previous = member);
        nodes_push(&symbols, build_constant(member->name));
    }
    nodes_push(&block, enum_method(use, "instances", name, &members));
    nodes_push(&block, enum_method(use, "enum_names", name, &symbols));
    return block_finish(&block, CALL_BASE("check_enum", name));
}
