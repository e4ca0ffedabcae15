/* Type expressions, and the declarations of structs and abstract types. */
#include "runtime/vm/heap.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/module.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>

/* ---- Type variables ---- */

Node *type_variable_name(const Context *context, Node *variable)
{
    if (variable->kind == NODE_COMPARISON || node_is_infix(variable, ">:"))
        context_refuse(context, variable, "lower bounds on type variables");
    Node *name = node_is_infix(variable, "<:") ? variable->children[1] : variable;
    if (name->kind != NODE_NAME || name_is_placeholder(name->name))
        context_fail(context, variable, "expected a type variable, as in `T` or `T<:Number`");
    return name;
}

Node *build_with_variables(Context *context, const NodeList *variables, Node *body)
{
    if (variables->count == 0)
        return body;
    NodeList block = {0};
    for (uint32_t i = 0; i < variables->count; i++) {
        Node *variable = variables->items[i], *name = type_variable_name(context, variable);
        Node *upper = variable == name ? build_constant(type_any) : node_last(variable);
        block_bind(&block, name, CORE(type_variable, build_constant(name->name), upper));
    }
    nodes_push(&block, body);
    return build_scope(&block, 0);
}

static NodeList variable_names(const Context *context, const NodeList *variables)
{
    NodeList names = {0};
    for (uint32_t i = 0; i < variables->count; i++)
        nodes_push(&names, type_variable_name(context, variables->items[i]));
    return names;
}

Node *build_variable_tuple(const Context *context, const NodeList *variables)
{
    NodeList names = variable_names(context, variables);
    return build_tuple(&names);
}

static bool any_mentions(const NodeList *nodes, const Symbol *name)
{
    for (uint32_t i = 0; i < nodes->count; i++)
        if (node_mentions(nodes->items[i], name))
            return true;
    return false;
}

NodeList variables_used(const Context *context, const NodeList *variables, const NodeList *types)
{
    NodeList reversed = {0}, used = {0};
    for (uint32_t i = variables->count; i-- > 0;) {
        const Symbol *name = type_variable_name(context, variables->items[i])->name;
        if (any_mentions(types, name) || any_mentions(&reversed, name))
            nodes_push(&reversed, variables->items[i]);
    }
    while (reversed.count > 0)
        nodes_push(&used, reversed.items[--reversed.count]);
    return used;
}

Node *rewrite_where(Context *context, const Node *node)
{
    NodeList variables = {0};
    nodes_append(&variables, node->children + 1, node->count - 1);
    Node *body = node->children[0];
    for (uint32_t i = variables.count; i-- > 0;)
        body = CORE(type_where, type_variable_name(context, variables.items[i]), body);
    return build_with_variables(context, &variables, body);
}

Node *rewrite_curly(Context *context, const Node *node)
{
    NodeList operands = {0};
    LIST(Value) bounded = {0};
    if (node_has_child(node, NODE_SPLAT))
        return CORE(apply_type_to, node->children[0],
                    node_new(NODE_TUPLE, node->children + 1, node->count - 1));
    nodes_push(&operands, node->children[0]);
    if (node_has_child(node, NODE_UPPER_BOUND))
        nodes_push(&operands, build_absent());
    for (uint32_t i = 1; i < node->count; i++) {
        Node *parameter = node->children[i];
        if (node_is_keyword(parameter))
            context_fail(context, parameter, "expected a type's parameter");
        if (parameter->kind == NODE_UPPER_BOUND)
            LIST_PUSH(&bounded, box_int(i - 1));
        nodes_push(&operands, parameter->kind == NODE_UPPER_BOUND ? parameter->children[0] : parameter);
    }
    if (bounded.count > 0)
        operands.items[1] = build_constant(tuple_new(bounded.items, bounded.count));
    return build_intrinsic(bounded.count > 0 ? INTRINSIC_apply_bounds : INTRINSIC_apply_type,
                           node_from_list(NODE_INTRINSIC, &operands));
}

/* `Vector{<:Real}` means `Vector{T} where T<:Real`. As one pure step, the JIT can fold it. */
DEFINE_INTRINSIC(apply_bounds)
{
    size_t bound_count = field_count(arguments[1]);
    Value *parameters = heap_copy(arguments + 2, (count - 2) * sizeof(Value));
    Type **variables = HEAP_ARRAY(Type *, bound_count);
    for (size_t i = 0; i < bound_count; i++) {
        Value *parameter = &parameters[unbox_int(field_get(arguments[1], i))];
        *parameter = variables[i] = intrinsic_type_variable((Value[]){symbol_from("#s"), *parameter}, 2);
    }
    return type_where_all(variables, bound_count, type_apply(arguments[0], parameters, count - 2));
}

DEFINE_INTRINSIC(apply_type_to)
{
    size_t length = field_count(arguments[1]);
    Value *parameters = HEAP_ARRAY(Value, length + 1);
    for (size_t i = 0; i < length; i++)
        parameters[i] = field_get(arguments[1], i);
    return type_apply(arguments[0], parameters, length);
}

/* ---- Making instances ---- */

/* `type` and the values must be held. */
static Node *build_instance(Node *type, const NodeList *values)
{
    NodeList operands = {0};
    nodes_push(&operands, type);
    for (uint32_t i = 0; i < values->count; i++) {
        NodeList block = {0};
        Node *field_type = block_hold(&block, CORE(field_type, type, build_constant(box_int(i + 1))));
        nodes_push(&operands, block_finish(&block, build_conversion(field_type, values->items[i])));
    }
    return build_intrinsic(INTRINSIC_new, node_from_list(NODE_INTRINSIC, &operands));
}

static Node *type_of_new(const Context *context, const Node *function)
{
    Node *named = node_leaf(NODE_BINDING, context->struct_body->binding);
    if (function->kind != NODE_CURLY && context->struct_body->variable_count == 0)
        return named;
    const Node *written = function->kind == NODE_CURLY ? function : context->constructed;
    if (!written || written->count - 1 != context->struct_body->variable_count)
        context_fail(context, function, "`new{...}` needs all %u of the struct's type parameters",
                     context->struct_body->variable_count);
    Node *type = node_copy(written);
    type->children[0] = named;
    return type;
}

Node *rewrite_new(Context *context, const Node *node)
{
    NodeList block = {0}, values = {0};
    uint32_t field_total = context->struct_body->field_count;
    Node *type = block_hold(&block, type_of_new(context, node->children[0]));
    if (node_has_child(node, NODE_SPLAT)) {
        Node *all = node_new(NODE_TUPLE, node->children + 1, node->count - 1);
        all = block_hold(&block, CALL_BASE("check_field_count", all, build_constant(box_int(field_total))));
        for (uint32_t i = 0; i < field_total; i++)
            nodes_push(&values, block_hold(&block, build_field(all, box_int(i + 1))));
    } else {
        for (uint32_t i = 1; i < node->count; i++) {
            if (node_is_keyword(node->children[i]) || i > field_total)
                context_fail(context, node, "`new` takes at most one value for each field, and no keywords");
            nodes_push(&values, block_hold(&block, node->children[i]));
        }
    }
    return block_finish(&block, build_instance(type, &values));
}

static uint32_t fewest_arguments_of_new(const Node *node, uint32_t fewest)
{
    thread_check_stack();
    if (node->kind == NODE_CALL && node->count - 1 < fewest && !node_has_child(node, NODE_SPLAT)) {
        const Node *function = node->children[0];
        if (node_is_name(function->kind == NODE_CURLY ? function->children[0] : function, "new"))
            fewest = node->count - 1;
    }
    for (uint32_t i = 0; i < node->count; i++)
        fewest = fewest_arguments_of_new(node->children[i], fewest);
    return fewest;
}

/* ---- Declarations ---- */

typedef struct {
    const Node *node;
    Node *name, *super;
    NodeList variables, field_names, field_types, constructors;
    bool has_typed_field;
} Declaration;

static void read_head(const Context *context, Declaration *declaration, Node *head)
{
    declaration->super = build_constant(type_any);
    if (node_is_infix(head, "<:")) {
        declaration->super = head->children[2];
        head = head->children[1];
    }
    if (head->kind == NODE_CURLY) {
        nodes_append(&declaration->variables, head->children + 1, head->count - 1);
        head = head->children[0];
    }
    if (head->kind != NODE_NAME || name_is_placeholder(head->name))
        context_fail(context, head, "expected the name of a type");
    declaration->name = head;
}

static void read_member(const Context *context, Declaration *declaration, Node *member)
{
    bool typed = member->kind == NODE_ANNOTATION && member->count == 2;
    const Node *name = typed ? member->children[0] : member;
    if (name->kind == NODE_NAME) {
        for (uint32_t i = 0; i < declaration->field_names.count; i++)
            if (declaration->field_names.items[i]->value == name->name)
                context_fail(context, name, "two fields are named `%s`", name->name->name);
        nodes_push(&declaration->field_names, build_constant(name->name));
        nodes_push(&declaration->field_types, typed ? member->children[1] : build_constant(type_any));
        declaration->has_typed_field |= typed;
    } else if (member->kind == NODE_FUNCTION || member->kind == NODE_MACRO || member->kind == NODE_GLOBAL) {
        nodes_push(&declaration->constructors, member);
    } else if (member->kind == NODE_CONST) {
        context_refuse(context, member, "`const` fields");
    } else if (member->kind == NODE_ASSIGN) {
        context_fail(context, member, "a field cannot have a default value; write a constructor");
    } else if (member->kind != NODE_STRING && !node_is_constant(member, type_string)) {
        context_fail(context, member, "expected a field or a constructor");
    }
}

/* Its own name means the new type in its supertype and field types, before that is bound. */
static Node *define_type(Context *context, const Declaration *declaration)
{
    const Node *node = declaration->node;
    const char *form = node->kind == NODE_ABSTRACT  ? "abstract"
                       : node->flags & NODE_MUTABLE ? "mutable"
                                                    : "struct";
    uint32_t fewest = fewest_arguments_of_new(node, declaration->field_names.count);
    NodeList block = {0};
    block_bind(&block, declaration->name,
               CORE(declare_type, build_binding(context, declaration->name->name),
                    build_constant(symbol_from(form)),
                    build_variable_tuple(context, &declaration->variables)));
    nodes_push(&block, CORE(define_type, declaration->name, declaration->super,
                            build_tuple(&declaration->field_names), build_tuple(&declaration->field_types),
                            build_constant(box_int(fewest))));
    return build_with_variables(context, &declaration->variables, build_scope(&block, 0));
}

static Node *build_constructor(const Declaration *declaration, Node *callee, const NodeList *parameters,
                               Node *body)
{
    NodeList head = {0};
    nodes_push(&head, build_call(callee, parameters->items, parameters->count));
    nodes_append(&head, declaration->variables.items, declaration->variables.count);
    return node_at(declaration->node, NODE(NODE_FUNCTION, node_from_list(NODE_WHERE, &head), body));
}

/* One converts any arguments. The other takes the fields' own types, and infers the parameters. */
static void add_default_constructors(Context *context, Declaration *declaration)
{
    NodeList plain = {0}, typed = {0}, applied = {0}, operands = {0};
    NodeList names = variable_names(context, &declaration->variables);
    nodes_push(&applied, declaration->name);
    nodes_append(&applied, names.items, names.count);
    Node *self = build_name(symbol_from("#self#"));
    Node *full = names.count > 0 ? node_from_list(NODE_CURLY, &applied) : declaration->name;
    nodes_push(&operands, names.count > 0 ? full : self);
    for (uint32_t i = 0; i < declaration->field_types.count; i++) {
        nodes_push(&plain, build_hidden_name(i + 1));
        nodes_push(&typed, NODE(NODE_ANNOTATION, plain.items[i], declaration->field_types.items[i]));
        nodes_push(&operands, plain.items[i]);
    }
    if (names.count > 0 || declaration->has_typed_field)
        nodes_push(&declaration->constructors,
                   build_constructor(declaration, full, &plain, build_instance(self, &plain)));
    Node *exact = build_intrinsic(INTRINSIC_new, node_from_list(NODE_INTRINSIC, &operands));
    if (variables_used(context, &declaration->variables, &declaration->field_types).count == names.count)
        nodes_push(&declaration->constructors,
                   build_constructor(declaration, declaration->name, &typed, exact));
}

Node *rewrite_type_declaration(Context *context, const Node *node)
{
    require_top_level(context, node, "a type definition");
    Declaration declaration = {.node = node};
    read_head(context, &declaration, node->children[0]);
    if (node->kind == NODE_ABSTRACT)
        return NODE(NODE_BLOCK, define_type(context, &declaration), build_nothing());
    for (uint32_t i = 0; i < node->children[1]->count; i++)
        read_member(context, &declaration, node->children[1]->children[i]);
    if (declaration.constructors.count == 0)
        add_default_constructors(context, &declaration);

    StructBody *body = HEAP_NEW(StructBody);
    *body = (StructBody){module_binding(context->module, declaration.name->name),
                         declaration.field_names.count, declaration.variables.count};
    nodes_push(&declaration.constructors, node_leaf(NODE_DECLARE_GLOBAL, declaration.name->name));
    Node *constructors = NODE(NODE_STRUCT_BODY, build_scope(&declaration.constructors, 0));
    constructors->value = body;
    return NODE(NODE_BLOCK, define_type(context, &declaration), constructors, build_nothing());
}
