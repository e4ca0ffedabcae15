/* `using`, `import` and `export`. A path is followed while it is lowered. */
#include "runtime/vm/lower/context.h"
#include "runtime/vm/lower/load.h"
#include "runtime/vm/lower/rewrite.h"
#include "runtime/vm/module.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"
#include "runtime/vm/vm.h"

#include <stdbool.h>
#include <stdint.h>

static Module *module_named(Module *parent, Symbol *name)
{
    Value value = binding_resolve(module_binding(parent, name));
    return value && type_of(value) == type_module ? value : NULL;
}

static Module *follow_path(const Context *context, Module *module, const Node *path, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        Module *inner = module_named(module, path->children[i]->name);
        if (!inner)
            context_refuse(
                context, path->children[i],
                string_format("the module `%s.%s`", module->name->name, path->children[i]->name->name)
                    ->bytes);
        module = inner;
    }
    return module;
}

Module *module_at_path(const Context *context, const Node *path, uint32_t count)
{
    Module *first = module_named(context->module, path->children[0]->name);
    return first ? follow_path(context, first, path, count) : NULL;
}

/* The first dot of `..Name` is the present module, and each other leads to a parent. */
static Module *relative_module(const Context *context, const Node *path, uint32_t count)
{
    Module *module = context->module;
    for (uint32_t i = 1; i < count; i++) {
        const Node *part = path->children[i];
        module = !node_is_dotted_name(part) ? module_named(module, part->name)
                 : module->parent           ? module->parent
                                            : module;
        if (!module)
            context_fail(context, part, "no module `%s` is defined here", part->name->name);
    }
    return module;
}

static Module *package_at_path(const Context *context, const Node *path, uint32_t count)
{
    static const char *const PACKAGES[] = {"Libdl", "Printf", "Profile", "Random"};
    const Node *root = path->children[0];
    if (node_is_dotted_name(root))
        return relative_module(context, path, count);
    Module *first = module_named(module_base, root->name);
    for (size_t i = 0; !first && i < sizeof PACKAGES / sizeof *PACKAGES; i++)
        if (node_is_name(root, PACKAGES[i]))
            first = vm_library_module(root->name, module_base);
    if (!first)
        context_refuse(
            context, root,
            string_format("the package `%s`; it has Profile, Printf, Random and Libdl", root->name->name)
                ->bytes);
    return follow_path(context, first, path, count);
}

/* A macro has no value, so a constant of its name records that it was imported. */
static Node *import_name(const Context *context, Module *from, const Node *name, bool extends)
{
    if (name->name->name[0] != '@')
        return CORE(import_name, build_constant(context->module), build_constant(from),
                    build_constant(name->name), build_constant(box_bool(extends)));
    if (!macro_exists(from, name->name))
        context_refuse(context, name,
                       string_format("the macro `%s.%s`", from->name->name, name->name->name)->bytes);
    return CORE(define_constant, build_binding(context, name->name), build_constant(from));
}

static Node *bind_module(const Context *context, Module *module)
{
    if (module_named(context->module, module->name) == module)
        return build_nothing();
    return CORE(define_constant, build_binding(context, module->name), build_constant(module));
}

Node *rewrite_import(Context *context, const Node *node)
{
    bool extends = node->kind == NODE_IMPORT;
    const Node *path = node->children[0];
    NodeList block = {0};
    require_top_level(context, node, extends ? "`import`" : "`using`");
    if (extends && node->count == 1 && path->count > 1)
        return import_name(context, package_at_path(context, path, path->count - 1), node_last(path), true);
    Module *module = package_at_path(context, path, path->count);
    for (uint32_t i = 1; i < node->count; i++)
        nodes_push(&block, import_name(context, module, node->children[i], extends));
    if (node->count == 1 && !extends)
        nodes_push(&block, CORE(use_module, build_constant(context->module), build_constant(module)));
    if (node->count == 1)
        nodes_push(&block, bind_module(context, module));
    return block_finish(&block, build_nothing());
}

Node *rewrite_export(Context *context, const Node *node)
{
    NodeList block = {0};
    for (uint32_t i = 0; i < node->count; i++)
        nodes_push(&block, CORE(export_name, build_constant(context->module),
                                build_constant(node->children[i]->name)));
    return block_finish(&block, build_nothing());
}
