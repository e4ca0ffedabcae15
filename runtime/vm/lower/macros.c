/* The built-in macros, which are the only ones. */
#include "runtime/vm/code.h"
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/lower.h"
#include "runtime/vm/lower/macro_use.h"
#include "runtime/vm/module.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/syntax.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"
#include "runtime/vm/vm.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* ---- The place in the source ---- */

static Node *macro_file(const Use *use)
{
    Value name = use->context->source->name;
    return build_constant(vm_call_base("source_path", &name, 1));
}

static Node *macro_directory(const Use *use)
{
    Value name = use->context->source->name;
    return build_constant(vm_call_base("source_directory", &name, 1));
}

static Node *macro_line(const Use *use)
{
    return build_constant(box_int(use->context->place->line));
}

/* ---- Checking and printing ---- */

static String *text_of(const Use *use, const Node *expression, bool *exact)
{
    return syntax_unparse(expression, use->context->source->name->name, exact);
}

static Node *macro_assert(const Use *use)
{
    bool exact = false;
    Node *condition = use->arguments[0];
    Node *message = use->count > 1 ? use->arguments[1] : build_constant(text_of(use, condition, &exact));
    Node *error = CALL_BASE("AssertionError", NODE(NODE_STRING, message));
    return NODE(NODE_IF, condition, build_nothing(), CORE(throw, error));
}

static Node *macro_show(const Use *use)
{
    NodeList block = {0};
    Node *value = build_nothing();
    for (uint32_t i = 0; i < use->count; i++) {
        bool exact = false;
        String *text = text_of(use, use->arguments[i], &exact);
        if (!exact)
            context_refuse(use->context, use->arguments[i], "`@show` of a block");
        value = block_hold(&block, use->arguments[i]);
        nodes_push(&block, CALL_BASE("show_binding", build_constant(text), value));
    }
    return block_finish(&block, value);
}

static Node *macro_printf(const Use *use)
{
    if (!node_is_constant(use->arguments[0], type_string) &&
        (use->count < 2 || !node_is_constant(use->arguments[1], type_string)))
        context_fail(use->context, NULL, "the format of `@printf` must be a literal string, without `$`");
    return call_home(use, "printf", use->arguments, use->count);
}

static Node *macro_sprintf(const Use *use)
{
    if (!node_is_constant(use->arguments[0], type_string))
        context_fail(use->context, NULL, "the format of `@sprintf` must be a literal string, without `$`");
    return call_home(use, "sprintf", use->arguments, use->count);
}

/* ---- Measuring ---- */

/* Gives a call of `report(measurement, value)`. Passing the value keeps the JIT from removing its
 * allocation as unused. */
static Node *measured(const Use *use, const char *report, Node *label)
{
    NodeList block = {0}, arguments = {0};
    Node *measurement = block_hold(&block, CORE(measure_begin, build_base("Measurement")));
    Node *value = block_hold(&block, NODE(NODE_FINALLY, use->last, CORE(measure_end, measurement)));
    nodes_push(&arguments, measurement);
    nodes_push(&arguments, value);
    if (label)
        nodes_push(&arguments, label);
    return block_finish(&block, call_home(use, report, arguments.items, arguments.count));
}

static Node *macro_time(const Use *use)
{
    return measured(use, "timing_report", use->count > 1 ? use->arguments[0] : build_nothing());
}

static Node *macro_timed(const Use *use)
{
    return measured(use, "timing_record", NULL);
}

static Node *macro_elapsed(const Use *use)
{
    NodeList block = {0};
    Node *reading = call_home(use, "time_ns", NULL, 0), *before = block_hold(&block, reading);
    nodes_push(&block, use->last);
    Node *nanoseconds = block_finish(&block, CORE(subtract, reading, before));
    return CORE(divide, CORE(cast, build_constant(type_float64), nanoseconds),
                build_constant(box_float(1e9)));
}

static bool is_among(const NodeList *names, const Node *name)
{
    for (uint32_t i = 0; i < names->count; i++)
        if (names->items[i]->name == name->name)
            return true;
    return false;
}

/* Whether the node is one call with only variables and literals in it. If so, `names` has the variables. */
static bool is_simple_call(const Node *node, NodeList *names)
{
    if (node->kind != NODE_CALL && node->kind != NODE_CHAIN)
        return false;
    for (uint32_t i = 0; i < node->count; i++) {
        Node *child = node->children[i];
        if (child->kind == NODE_CONSTANT)
            continue;
        /* These two mean something else in a closure. */
        if (child->kind != NODE_NAME || !strcmp(child->name->name, "new") ||
            !strcmp(child->name->name, "include"))
            return false;
        if (node->kind == NODE_CHAIN && i % 2 && child->name != node->children[1]->name)
            return false;
        if (!is_among(names, child))
            nodes_push(names, child);
    }
    return true;
}

/* As in Julia, a simple call is measured inside a function of its variables. Their types are known there,
 * so an untyped global as an argument adds no box for the result. */
static Node *macro_allocated(const Use *use)
{
    Node *bytes = measured(use, "measured_bytes", NULL);
    NodeList names = {0};
    if (!is_simple_call(use->last, &names))
        return bytes;
    return build_call(build_lambda(use->context, node_from_list(NODE_TUPLE, &names), bytes), names.items,
                      names.count);
}

static Node *profile_region(const Use *use, Node *option)
{
    Node *region = NODE(NODE_FINALLY, use->last, call_home(use, "stop_region", NULL, 0));
    return NODE(NODE_BLOCK, call_home(use, "start_region", &option, 1), region);
}

static Node *macro_profile(const Use *use)
{
    return profile_region(use, build_constant(symbol_from("cpu")));
}

static Node *macro_profile_walltime(const Use *use)
{
    return profile_region(use, build_constant(symbol_from("wall")));
}

static Node *macro_profile_allocations(const Use *use)
{
    if (use->count > 1 && use->arguments[0]->kind != NODE_ASSIGN)
        context_fail(use->context, use->arguments[0], "expected `sample_rate=...`");
    Node *options = node_new(NODE_KEYWORDS, use->arguments, use->count - 1);
    return profile_region(use, options);
}

/* ---- The table ---- */

typedef struct {
    const char *name, *module;
    uint32_t least, most;
    Node *(*rewrite)(const Use *use);
} Macro;

static const Macro macros[] = {
    {"@.", "Base", 1, 1, macro_dots},
    {"@NamedTuple", "Base", 0, UINT32_MAX, macro_named_tuple},
    {"@__DIR__", "Base", 0, 0, macro_directory},
    {"@__FILE__", "Base", 0, 0, macro_file},
    {"@__LINE__", "Base", 0, 0, macro_line},
    {"@allocated", "Base", 1, 1, macro_allocated},
    {"@assert", "Base", 1, UINT32_MAX, macro_assert},
    {"@async", "Base", 1, 1, macro_async},
    {"@boundscheck", "Base", 1, 1, macro_boundscheck},
    {"@elapsed", "Base", 1, 1, macro_elapsed},
    {"@enum", "Base", 2, UINT32_MAX, macro_enum},
    {"@fastmath", "Base", 1, 1, macro_fastmath},
    {"@inbounds", "Base", 1, 1, macro_inbounds},
    {"@inline", "Base", 0, 1, macro_inline},
    {"@kwdef", "Base", 1, 1, macro_kwdef},
    {"@noinline", "Base", 0, 1, macro_noinline},
    {"@propagate_inbounds", "Base", 1, 1, macro_propagate_inbounds},
    {"@show", "Base", 0, UINT32_MAX, macro_show},
    {"@simd", "Base", 1, 2, macro_simd},
    {"@sync", "Base", 1, 1, macro_sync},
    {"@time", "Base", 1, 2, macro_time},
    {"@timed", "Base", 1, 1, macro_timed},
    {"@view", "Base", 1, 1, macro_view},
    {"@views", "Base", 1, 1, macro_views},
    {"@profile", "Allocs", 1, 2, macro_profile_allocations},
    {"@printf", "Printf", 1, UINT32_MAX, macro_printf},
    {"@sprintf", "Printf", 1, UINT32_MAX, macro_sprintf},
    {"@profile", "Profile", 1, 1, macro_profile},
    {"@profile_walltime", "Profile", 1, 1, macro_profile_walltime},
    {"@spawn", "Threads", 1, 2, macro_spawn},
    {"@threads", "Threads", 1, 2, macro_threads},
};

enum { MACRO_COUNT = sizeof macros / sizeof *macros };

const char *lower_macro_name(size_t index)
{
    return index < MACRO_COUNT ? macros[index].name : NULL;
}

/* With a null module, in any. */
static const Macro *find_macro(const Module *module, const Symbol *name)
{
    for (size_t i = 0; i < MACRO_COUNT; i++)
        if (!strcmp(macros[i].name, name->name) && (!module || !strcmp(macros[i].module, module->name->name)))
            return &macros[i];
    return NULL;
}

bool macro_exists(const Module *module, const Symbol *name)
{
    return find_macro(module, name) != NULL;
}

/* The module from which an unqualified name comes, or null. */
static Module *visible_home(Module *module, Symbol *name)
{
    if (macro_exists(module_base, name))
        return module_base;
    if (macro_exists(module, name))
        return module;
    Module *imported = binding_constant(module_binding(module, name));
    if (imported && type_of(imported) == type_module && macro_exists(imported, name))
        return imported;
    for (uint32_t i = 0; i < module->used.count; i++)
        if (macro_exists(module->used.items[i], name))
            return module->used.items[i];
    return NULL;
}

static Module *home_of(const Context *context, const Node *path)
{
    Symbol *name = node_last(path)->name;
    const Macro *any = find_macro(NULL, name);
    if (!any)
        context_refuse(context, path, string_format("the macro `%s`", name->name)->bytes);
    Module *home = path->count > 1 ? module_at_path(context, path, path->count - 1)
                                   : visible_home(context->module, name);
    if (!home || !macro_exists(home, name))
        context_fail(context, path, "`%s` is not defined here; it comes with `using %s%s`", name->name,
                     strcmp(any->module, "Threads") == 0 ? "Base." : "", any->module);
    return home;
}

Node *rewrite_macro(Context *context, const Node *node)
{
    const Node *path = node->children[0];
    Use use = {context, home_of(context, path), node->children + 1, node->count - 1, node_last(node)};
    const Macro *macro = find_macro(use.home, node_last(path)->name);
    if (use.count < macro->least || use.count > macro->most)
        context_fail(context, node, "`%s` has the wrong number of arguments", macro->name);
    return macro->rewrite(&use);
}
