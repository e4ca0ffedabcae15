/* Function definitions. One becomes several methods: one more for each optional argument, and all of
 * those again as methods of keyword_call if it has keywords. Each of the two that take all the
 * arguments has the whole body, so a call is one frame however it is made. */
#include "runtime/vm/code.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/lower/signature.h"
#include "runtime/vm/module.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    Context *context;
    const Node *node;
    Signature signature;
    Symbol *name;
    Node *self, *self_type;
    NodeList statements; /* that define the methods */
} Function;

DEFINE_INTRINSIC(dispatch_type)
{
    return dispatch_type_of(arguments[0]);
}

static bool has_keywords(const Signature *signature)
{
    return signature->keywords.count > 0 || signature->other_keywords;
}

/* ---- Bodies ---- */

/* The function and its first `count` arguments, as a call would pass them on. */
static NodeList passed_on(const Function *function, uint32_t count)
{
    NodeList call = {0};
    nodes_push(&call, function->self);
    for (uint32_t i = 0; i < count; i++) {
        const Parameter *parameter = &function->signature.positional.items[i];
        nodes_push(&call, parameter->gathers ? NODE(NODE_SPLAT, parameter->name) : parameter->name);
    }
    return call;
}

/* A closure's methods are defined only once, so a type that depends on a `where` variable of an
 * enclosing method is checked in the body. */
static bool depends_on_outer_variable(const Function *function, const Node *type)
{
    for (const Routine *outer = function->context->routine; type && outer; outer = outer->context.routine)
        for (uint32_t i = 0; i < outer->statics.count; i++) {
            bool shadowed = false;
            for (uint32_t k = 0; k < function->signature.variables.count; k++)
                shadowed |=
                    type_variable_name(function->context, function->signature.variables.items[k])->name ==
                    outer->statics.items[i];
            if (!shadowed && node_mentions(type, outer->statics.items[i]))
                return true;
        }
    return false;
}

static Node *late_type_check(const Function *function, const Parameter *parameter)
{
    NodeList types = {0}, arguments = passed_on(function, function->signature.positional.count);
    nodes_push(&types, parameter->type);
    if (parameter->gathers ||
        variables_used(function->context, &function->signature.variables, &types).count > 0)
        context_refuse(function->context, parameter->type,
                       "this use of an enclosing method's `where` variable in a local function's signature");
    Node *error = CALL_BASE("MethodError", function->self,
                            node_new(NODE_TUPLE, arguments.items + 1, arguments.count - 1));
    return NODE(NODE_OR, CORE(isa, parameter->name, parameter->type), CORE(throw, error));
}

static Node *whole_body(const Function *function, Routine *routine, Node *keywords)
{
    const Signature *signature = &function->signature;
    NodeList block = {0}, typed = {0};
    for (uint32_t i = 0; i < signature->positional.count; i++) {
        const Parameter *parameter = &signature->positional.items[i];
        if (depends_on_outer_variable(function, parameter->type))
            nodes_push(&block, late_type_check(function, parameter));
        if (parameter->pattern)
            block_bind(&block, parameter->pattern, parameter->name);
    }
    Node *body = NODE(NODE_SCOPE, function->node->children[1]);
    if (signature->return_type) {
        routine->context.return_type = block_hold(&typed, signature->return_type);
        body = block_finish(&typed, NODE(NODE_RETURN, body));
    }
    if (has_keywords(signature)) {
        NodeList call = passed_on(function, signature->positional.count);
        body = keywords_bind(function->context, signature, keywords, &call, body);
    }
    return block_finish(&block, body);
}

static bool default_needs_earlier(const ParameterList *parameters, uint32_t given)
{
    for (uint32_t i = given + 1; i < parameters->count && parameters->items[i].fallback; i++)
        for (uint32_t k = given; k < i; k++)
            if (node_mentions(parameters->items[i].fallback, parameters->items[k].name->name))
                return true;
    return false;
}

/* Calls the function again with the missing arguments, or with the first if the others depend on it. */
static Node *forwarding_body(const Function *function, uint32_t given, Node *keywords)
{
    const ParameterList *parameters = &function->signature.positional;
    NodeList call = {0}, passed = passed_on(function, given);
    if (keywords) {
        nodes_push(&call, build_base("keyword_call"));
        nodes_push(&call, keywords);
    }
    nodes_append(&call, passed.items, passed.count);
    uint32_t end = default_needs_earlier(parameters, given) ? given + 1 : parameters->count;
    for (uint32_t i = given; i < end && parameters->items[i].fallback; i++)
        nodes_push(&call, parameters->items[i].fallback);
    return node_from_list(NODE_CALL, &call);
}

/* ---- Methods ---- */

static Routine *routine_new(const Function *function)
{
    Routine *routine = HEAP_NEW(Routine);
    unsigned flags = function->node->flags;
    routine->name = function->name;
    routine->line = function->context->place->line;
    routine->inlining = flags & NODE_NOINLINE     ? INLINE_NEVER
                        : flags & NODE_PROPAGATES ? INLINE_WITH_INBOUNDS
                        : flags & NODE_INLINE     ? INLINE_ALWAYS
                                                  : INLINE_IF_SMALL;
    routine->context = *function->context;
    routine->context.place =
        node_at(function->context->place, build_absent()); /* which keeps no tree alive */
    routine->context.return_type = NULL;

    return routine;
}

static Node *parameter_type(const Function *function, const Parameter *parameter)
{
    bool typed = parameter->type && !depends_on_outer_variable(function, parameter->type);
    Node *type = typed ? parameter->type : build_constant(type_any);
    return parameter->gathers && !parameter->written_as_vararg
               ? NODE(NODE_CURLY, build_constant(value_vararg), type)
               : type;
}

static void add_parameter(Routine *routine, NodeList *types, const Node *name, Node *type)
{
    LIST_PUSH(&routine->parameters, name->name);
    nodes_push(types, type);
}

/* The method for the first `count` positional parameters. */
static void add_method(Function *function, uint32_t count, bool takes_keywords)
{
    const Signature *signature = &function->signature;
    Routine *routine = routine_new(function);
    Node *keywords = takes_keywords ? build_name(symbol_from("#keywords#")) : NULL;
    NodeList types = {0};
    nodes_push(&types, build_constant(type_tuple));
    if (keywords) {
        add_parameter(routine, &types, build_name(symbol_from("#call#")),
                      build_constant(type_of(base_value("keyword_call"))));
        add_parameter(routine, &types, keywords, build_constant(type_any));
    }
    routine->self = routine->parameters.count;
    add_parameter(routine, &types, function->self, function->self_type);
    for (uint32_t i = 0; i < count; i++)
        add_parameter(routine, &types, signature->positional.items[i].name,
                      parameter_type(function, &signature->positional.items[i]));

    NodeList variables = variables_used(function->context, &signature->variables, &types);
    for (uint32_t i = 0; i < variables.count; i++)
        LIST_PUSH(&routine->statics, type_variable_name(function->context, variables.items[i])->name);
    bool whole = count == signature->positional.count;
    routine->body =
        whole ? whole_body(function, routine, keywords) : forwarding_body(function, count, keywords);

    Node *definition = block_hold(&function->statements, node_leaf(NODE_METHOD, routine));
    Node *define = CORE(define_method, definition, build_variable_tuple(function->context, &variables),
                        node_from_list(NODE_CURLY, &types));
    nodes_push(&function->statements, build_with_variables(function->context, &variables, define));
}

/* The plain methods come first, since defining one removes the keyword method of its signature. */
static Node *define_methods(Function *function)
{
    const ParameterList *parameters = &function->signature.positional;
    for (int takes_keywords = 0; takes_keywords <= has_keywords(&function->signature); takes_keywords++) {
        for (uint32_t count = function->signature.required;
             count < parameters->count && parameters->items[count].fallback; count++)
            add_method(function, count, takes_keywords);
        add_method(function, parameters->count, takes_keywords);
    }
    return node_from_list(NODE_BLOCK, &function->statements);
}

static Function function_start(Context *context, const Node *node)
{
    return (Function){.context = context,
                      .node = node,
                      .signature = signature_read(context, node),
                      .self = build_name(symbol_from("#self#"))};
}

/* Whether `name` is local or global is settled when names are resolved. */
static Node *define_by_name(Function *function, Node *name)
{
    Hold *type = HEAP_NEW(Hold);
    function->self_type = node_leaf(NODE_HELD, type);
    Node *definition = NODE(NODE_DEFINE, name, define_methods(function));
    definition->hold = type;
    return definition;
}

/* `Base.show(...)`, `Point{T}(...)` and `(p::Point)(...)` */
static Node *define_by_value(Function *function, Node *callee)
{
    Node *named = callee;
    require_top_level(function->context, callee, "adding a method to a global function");
    if (callee->kind == NODE_ANNOTATION) {
        named = function->self_type = node_last(callee);
        if (callee->count == 2 && callee->children[0]->kind != NODE_NAME)
            context_fail(function->context, callee, "expected the name of a parameter");
        if (callee->count == 2 && !name_is_placeholder(callee->children[0]->name))
            function->self = callee->children[0];
    } else if (callee->kind == NODE_CURLY) {
        function->self_type = NODE(NODE_CURLY, build_constant(type_type), callee);
    } else {
        function->self_type = block_hold(&function->statements, CORE(dispatch_type, callee));
    }
    named = named->kind == NODE_CURLY ? named->children[0] : named;
    function->name =
        named->kind == NODE_NAME || named->kind == NODE_FIELD ? named->name : symbol_from("#callable");
    return NODE(NODE_BLOCK, define_methods(function), build_nothing());
}

static void check_name(const Context *context, const Node *name, const Signature *signature)
{

    static const char *const fixed[] = {"getproperty", "setproperty!", "isa", "===", "!==", "ccall"};
    for (size_t i = 0; !context->source->library && i < sizeof fixed / sizeof *fixed; i++)
        if (strcmp(name->name->name, fixed[i]) == 0)
            context_refuse(context, name, string_format("methods of `%s`", fixed[i])->bytes);
    bool chains = strcmp(name->name->name, "+") == 0 || strcmp(name->name->name, "*") == 0;
    if (!context->source->library && chains && signature->required > 2)
        context_refuse(context, name, "methods of `+` and `*` with more than two arguments");
}

/* `function name end` */
static Node *declare_function(const Context *context, Node *name)
{
    if (name->kind != NODE_NAME)
        context_fail(context, name, "expected the name of a function, or its signature");
    Node *definition = NODE(NODE_DEFINE, name, build_nothing());
    definition->hold = HEAP_NEW(Hold);
    return definition;
}

Node *rewrite_function(Context *context, const Node *node)
{
    if (node->count == 1)
        return declare_function(context, node->children[0]);
    Context inner = *context;
    Function function = function_start(&inner, node);
    Node *callee = function.signature.callee;
    if (callee->kind == NODE_NAME || callee->kind == NODE_FIELD)
        check_name(context, callee, &function.signature);
    else if (callee->kind == NODE_CURLY)
        inner.constructed = callee;
    else if (callee->kind != NODE_ANNOTATION)
        context_fail(context, callee, "expected the name of a function");
    if (callee->kind != NODE_NAME)
        return define_by_value(&function, callee);
    function.name = callee->name;
    return define_by_name(&function, callee);
}

/* As Julia names them: `#outer##0` in a function, and `#1` outside any. */
static Symbol *anonymous_name(const Context *context)
{
    Routine *outermost = context->routine;
    while (outermost && outermost->context.routine)
        outermost = outermost->context.routine;
    /* Names last for ever, so each source counts from 1 and running more of them adds none. */
    if (!outermost || outermost->name->name[0] == '#')
        return build_hidden_name(++context->source->anonymous_count)->name;
    return symbol_from(string_format("#%s##%u", outermost->name->name, outermost->anonymous_count++)->bytes);
}

Node *rewrite_lambda(Context *context, const Node *node)
{
    Function function = function_start(context, node);
    function.name = anonymous_name(context);
    return define_by_name(&function, node_leaf(NODE_ABSENT, function.name));
}
