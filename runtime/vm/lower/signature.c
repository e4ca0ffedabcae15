#include "runtime/vm/lower/signature.h"

#include "runtime/vm/heap.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/syntax/node.h"

#include <stdbool.h>
#include <stdint.h>

static bool names_vararg(const Node *type)
{
    return node_is_name(type->kind == NODE_CURLY ? type->children[0] : type, "Vararg");
}

static Parameter read_parameter(const Context *context, Node *written, uint32_t position)
{
    Parameter parameter = {0};
    Node *node = written;
    if (node->kind == NODE_ASSIGN) {
        parameter.fallback = node->children[1];
        node = node->children[0];
    }
    if (node->kind == NODE_SPLAT) {
        parameter.gathers = true;
        node = node->children[0];
    }
    if (node->kind == NODE_ANNOTATION) {
        parameter.type = node_last(node);
        parameter.written_as_vararg = !parameter.gathers && names_vararg(parameter.type);
        parameter.gathers |= parameter.written_as_vararg;
        node = node->count == 2 ? node->children[0] : NULL;
    }
    if (node && node->kind == NODE_MACRO)
        context_refuse(context, node, "macros on parameters");
    if (node && node->kind != NODE_NAME && node->kind != NODE_TUPLE)
        context_fail(context, written, "expected the name of a parameter");
    if (parameter.gathers && parameter.fallback)
        context_refuse(context, written, "a default value for variable arguments");
    parameter.pattern = node && node->kind == NODE_TUPLE ? node : NULL;
    bool named = node && node->kind == NODE_NAME && !name_is_placeholder(node->name);
    parameter.name = named ? node : build_hidden_name(position);
    return parameter;
}

static void add_positional(const Context *context, Signature *signature, Node *written)
{
    uint32_t count = signature->positional.count;
    Parameter parameter = read_parameter(context, written, count + 1);
    if (count > 0 && signature->positional.items[count - 1].gathers)
        context_fail(context, written, "no parameter may follow the one with `...`");
    if (!parameter.fallback && !parameter.gathers && signature->required++ < count)
        context_fail(context, written, "a parameter without a default may not follow one that has a default");
    LIST_PUSH(&signature->positional, parameter);
}

static bool has_name(const ParameterList *parameters, const Node *name)
{
    for (uint32_t i = 0; i < parameters->count; i++)
        if (parameters->items[i].name->name == name->name)
            return true;
    return false;
}

static void add_keyword(const Context *context, Signature *signature, Node *written)
{
    Parameter parameter = read_parameter(context, written, 0);
    if (signature->other_keywords)
        context_fail(context, written, "no keyword may follow the one with `...`");
    if (parameter.gathers ? parameter.type || parameter.pattern : !parameter.name->line)
        context_fail(context, written, "expected the name of a keyword");
    if (has_name(&signature->positional, parameter.name) || has_name(&signature->keywords, parameter.name))
        context_fail(context, written, "two parameters are named `%s`", parameter.name->name->name);
    if (parameter.gathers)
        signature->other_keywords = parameter.name;
    else
        LIST_PUSH(&signature->keywords, parameter);
}

static void add_parameters(const Context *context, Signature *signature, Node *const *items, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (items[i]->kind != NODE_KEYWORDS)
            add_positional(context, signature, items[i]);
        for (uint32_t k = 0; items[i]->kind == NODE_KEYWORDS && k < items[i]->count; k++)
            add_keyword(context, signature, items[i]->children[k]);
    }
}

static void add_anonymous_parameters(const Context *context, Signature *signature, Node *head)
{
    if (head->kind == NODE_TUPLE) {
        add_parameters(context, signature, head->children, head->count);
    } else if (head->kind == NODE_BLOCK && (head->flags & NODE_PARENTHESIZED) && head->count > 0) {
        /* The parser takes `(x; k = 1)` for a block. */
        add_positional(context, signature, head->children[0]);
        for (uint32_t i = 1; i < head->count; i++)
            add_keyword(context, signature, head->children[i]);
    } else {
        add_positional(context, signature, head);
    }
}

static Node *take_variables(Signature *signature, Node *head)
{
    for (; head->kind == NODE_WHERE; head = head->children[0])
        nodes_append(&signature->variables, head->children + 1, head->count - 1);
    return head;
}

Signature signature_read(const Context *context, const Node *function)
{
    Signature signature = {0};
    Node *head = take_variables(&signature, function->children[0]);
    NodeKind list = function->kind == NODE_LAMBDA ? NODE_TUPLE : NODE_CALL;
    if (head->kind == NODE_ANNOTATION && head->count == 2 && head->children[0]->kind == list &&
        !(function->flags & NODE_OPERATOR)) {
        signature.return_type = head->children[1];
        head = head->children[0];
    }
    if (function->kind == NODE_LAMBDA) {
        add_anonymous_parameters(context, &signature, head);
    } else {
        signature.callee = head->children[0];
        add_parameters(context, &signature, head->children + 1, head->count - 1);
    }
    return signature;
}
