#include "runtime/vm/lower/lower.h"

#include "runtime/vm/code.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/module.h"
#include "runtime/vm/source.h"
#include "runtime/vm/syntax/diagnostic.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/syntax.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/value.h"
#include "runtime/vm/vm.h"
#include "runtime/vm/world.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t offset_of(const Context *context, const Node *node)
{
    return node && node->line ? node->offset : context->place->offset;
}

void context_fail(const Context *context, const Node *node, const char *format, ...)
{
    enum { LONGEST_MESSAGE = 400 };
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    diagnostic_raise(context->source, offset_of(context, node), message);
}

void context_refuse(const Context *context, const Node *node, const char *feature)
{
    diagnostic_refuse(context->source, offset_of(context, node), feature);
}

/* So that each statement of a block can use what the one before it defined. A `local` ties them together. */
static bool can_split(const Node *node)
{
    return node->kind == NODE_BLOCK && !node_has_child(node, NODE_LOCAL);
}

Code *lower_statement(const Context *context, Node *statement)
{
    uint32_t activity = thread_set_activity(current_thread, LAPSE_ACTIVITY_COMPILING);
    Routine *routine = HEAP_NEW(Routine);
    routine->name = symbol_from("top-level scope");
    routine->line = statement->line;
    routine->body = statement;
    routine->context = *context;
    routine->context.place = statement;
    resolve(routine);
    Code *code = emit(routine);
    thread_set_activity(current_thread, activity);
    return code;
}

atomic_bool lower_has_run_program;

/* Whether a statement does more than to load and to define. */
static bool does_work(const Node *statement)
{
    switch (statement->kind) {
    case NODE_USING:
    case NODE_IMPORT:
    case NODE_EXPORT:
    case NODE_FUNCTION:
    case NODE_STRUCT:
    case NODE_ABSTRACT:
        return false;
    default:
        return statement->kind != NODE_CALL || !node_is_name(statement->children[0], "include");
    }
}

static Value run_block(const Context *context, const Node *block);

static Value run_module(const Context *outer, const Node *node)
{
    Symbol *name = node->children[0]->name;
    Value module = module_new(name, outer->module, false);
    const Context context = {.module = module, .source = outer->source};
    module_use(module, module_base);
    binding_set_constant(module_binding(module, name), module);
    binding_set_constant(module_binding(module, symbol_from("include")),
                         vm_call_base("include_into", &module, 1));
    binding_set_constant(module_binding(outer->module, name), module);
    run_block(&context, node->children[1]);
    world_enter_latest();
    Value start = module_binding(module, symbol_from("__init__"))->value;
    if (start)
        vm_call(&start, 1);
    return module;
}

static Value run_statement(const Context *context, Node *statement)
{
    if (statement->kind == NODE_MODULE)
        return run_module(context, statement);
    Code *code = lower_statement(context, statement);
    if (!context->source->library && does_work(statement))
        lower_has_run_program = true;
    return vm_run_code(code);
}

static Value run_block(const Context *context, const Node *block)
{
    Value last = value_nothing;
    for (uint32_t i = 0; i < block->count; i++) {
        Node *statement = block->children[i];
        world_enter_latest();
        last = can_split(statement) ? run_block(context, statement) : run_statement(context, statement);
    }
    return last;
}

Value lower_and_run(Module *module, Source *source, bool interactive)
{
    Context context = {.module = module, .source = source, .interactive = interactive};
    uint32_t activity = thread_set_activity(current_thread, LAPSE_ACTIVITY_COMPILING);
    const Node *program = syntax_parse(source);
    thread_set_activity(current_thread, activity);
    if (!source->library)
        heap_sampling_program_starts();
    return run_block(&context, program);
}

Code *lower_definition(Definition *definition)
{
    if (!definition->code) {
        /* A copy, so that an exception on the way, such as a stack overflow, spoils nothing. */
        Routine *routine = heap_copy(definition->pending, sizeof *routine);
        resolve(routine);
        definition->code = emit(routine);
        definition->pending = NULL;
    }
    return definition->code;
}
