#include "runtime/vm/module.h"

#include "runtime/vm/declare.h"
#include "runtime/vm/subtype.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/vm.h"
#include "runtime/vm/world.h"

#include <stdatomic.h>

typedef struct PastConstant {
    Value value;
    uint64_t last_world;
    struct PastConstant *_Atomic older;
} PastConstant;

Module *module_main, *module_base;

Module *module_new(Symbol *name, Module *parent, bool library)
{
    Module *module = HEAP_NEW(Module);
    module->header.type = type_module;
    module->name = name;
    module->parent = parent;
    module->library = library;
    return module;
}

static bool has_name(const void *binding, const void *name)
{
    return ((const Binding *)binding)->name == name;
}

static Binding *find(const Module *module, const Symbol *name)
{
    return table_find(&module->bindings, hash_address(name), has_name, name);
}

Binding *module_binding(Module *module, Symbol *name)
{
    Binding *binding = find(module, name);
    if (binding)
        return binding;
    runtime_lock();
    binding = find(module, name);
    if (!binding) {
        binding = HEAP_NEW(Binding);
        binding->header.type = type_internal;
        binding->name = name;
        binding->module = module;
        table_add(&module->bindings, hash_address(name), binding);
    }
    runtime_unlock();
    return binding;
}

Value base_value(const char *name)
{
    return module_binding(module_base, symbol_from(name))->value;
}

void module_use(Module *module, Module *other)
{
    runtime_lock();
    bool known = false;
    for (uint32_t i = 0; i < module->used.count; i++)
        known |= module->used.items[i] == other;
    if (!known)
        LIST_PUSH(&module->used, other);
    runtime_unlock();
}

static bool is_borrowed(const Binding *binding)
{
    return binding->kind == BINDING_USED || binding->kind == BINDING_IMPORTED;
}

static bool is_unclaimed(const Binding *binding)
{
    return binding->kind == BINDING_UNDECLARED || binding->kind == BINDING_IMPLICIT;
}

static _Noreturn void refuse(const Binding *binding, const char *action, const char *reason)
{
    error_raise_message("ErrorException", "cannot %s %s.%s: %s", action, binding->module->name->name,
                        binding->name->name, reason);
}

/* Keeps the present value for the threads in this world, and drops those that no thread can see. */
static void remember_constant(Binding *binding)
{
    PastConstant *past = HEAP_NEW(PastConstant), *older;
    *past = (PastConstant){binding->value, world_latest(), binding->past};
    while ((older = past->older) &&
           !world_in_use(older->older ? older->older->last_world + 1 : 0, older->last_world))
        past->older = older->older;
    binding->past = past;
    world_advance();
}

static Value past_constant(const Binding *binding)
{
    Value value = NULL;
    for (const PastConstant *past = binding->past; past && current_thread->world <= past->last_world;
         past = past->older)
        value = past->value;
    return value;
}

static void rebind(Binding *binding, BindingKind kind, Value value)
{
    runtime_lock();
    bool changed =
        binding->value != value || (kind == BINDING_VARIABLE) != (binding->kind == BINDING_VARIABLE);
    if (changed && binding->kind == BINDING_CONSTANT)
        remember_constant(binding);
    binding->kind = kind;
    binding->value = value;
    binding->variable = NULL;
    if (changed)
        world_changed(&binding->dependents);
    runtime_unlock();
}

/* Null if the name means a constant. */
static Binding *variable_of(Binding *binding)
{
    return binding->kind == BINDING_VARIABLE ? binding : binding->variable;
}

void module_import(Module *module, Module *from, Symbol *name, BindingKind kind)
{
    Value value = binding_get(module_binding(from, name));
    Binding *binding = module_binding(module, name), *variable = variable_of(module_binding(from, name));
    if (module == from || (variable && binding->variable == variable) ||
        (binding->value == value && binding->kind != BINDING_IMPLICIT && binding->kind != BINDING_USED))
        return;
    if (!is_unclaimed(binding) && binding->value != value)
        refuse(binding, "import over", "it is already defined");
    rebind(binding, kind, variable ? NULL : value);
    binding->variable = variable;
}

/* Null if no module in use exports the name, or if two give it different meanings. */
static Binding *find_exported(const Binding *binding)
{
    const Module *module = binding->module;
    Binding *found = NULL;
    for (uint32_t i = 0; i < module->used.count; i++) {
        Binding *offered = find(module->used.items[i], binding->name);
        if (!offered || !offered->exported || offered->is_resolving || !binding_resolve(offered))
            continue;
        if (found && binding_resolve(found) != binding_resolve(offered))
            return NULL;
        found = offered;
    }
    return found;
}

Value binding_resolve(Binding *binding)
{
    Value past = past_constant(binding);
    if (past)
        return past;
    if (!binding->value && binding->kind == BINDING_UNDECLARED) {
        runtime_lock();
        binding->is_resolving = true;
        Binding *offered = binding->kind == BINDING_UNDECLARED ? find_exported(binding) : NULL;
        binding->is_resolving = false;
        if (offered) {
            binding->variable = variable_of(offered);
            binding->value = binding->variable ? NULL : offered->value;
            binding->kind = BINDING_IMPLICIT;
        }
        runtime_unlock();
    }
    return (binding->variable ? binding->variable : binding)->value;
}

void binding_raise_undefined(Binding *binding)
{
    error_raise_new("UndefVarError", (Value[]){binding->name, binding->module}, 2);
}

Value binding_get(Binding *binding)
{
    Value value = binding_resolve(binding);
    if (!value)
        binding_raise_undefined(binding);
    return value;
}

Value binding_constant(Binding *binding)
{
    Value value = binding_resolve(binding);
    return variable_of(binding) ? NULL : value;
}

void binding_declare(Binding *binding, Type *type)
{
    if (!is_unclaimed(binding) && binding->kind != BINDING_VARIABLE) {
        if (type)
            refuse(binding, "declare the type of", "it is a constant");
        return;
    }
    Type *declared = binding->declared_type ? binding->declared_type : type_any;
    if (type && (binding->declared_type || (binding->kind == BINDING_VARIABLE && binding->value))) {
        if (!types_equal(declared, type))
            refuse(binding, "change the type of", "it already has a value or another type");
    } else if (type) {
        binding->declared_type = type;
    }
    if (binding->kind != BINDING_VARIABLE)
        rebind(binding, BINDING_VARIABLE, NULL);
}

void binding_set(Binding *binding, Value value)
{
    if (binding->kind != BINDING_VARIABLE) {
        if (!is_unclaimed(binding))
            refuse(binding, "assign to", is_borrowed(binding) ? "it is imported" : "it is a constant");
        rebind(binding, BINDING_VARIABLE, NULL);
    }
    Type *type = binding->declared_type;
    if (type && !value_isa(value, type)) {
        value = vm_call_base("convert", (Value[]){type, value}, 2);
        if (!value_isa(value, type))
            error_raise_type("typeassert", type, value);
    }
    atomic_store_explicit(&binding->value, value, memory_order_release);
}

void binding_set_constant(Binding *binding, Value value)
{
    if (is_borrowed(binding))
        refuse(binding, "define the constant", "it is imported");
    if (binding->kind == BINDING_VARIABLE && (binding->value || binding->declared_type))
        refuse(binding, "define the constant", "it is already a variable");
    rebind(binding, BINDING_CONSTANT, value);
}

Value binding_function(Binding *binding)
{
    Value value = binding_resolve(binding);
    if (value && is_type(value) && binding->kind != BINDING_VARIABLE)
        return value;
    if (binding->kind == BINDING_USED)
        refuse(binding, "add a method to", "it must be brought in with `import` for that");
    if (!value || is_unclaimed(binding)) {
        value = function_new(binding->module, binding->name);
        binding_set_constant(binding, value);
    }
    if (binding->kind == BINDING_VARIABLE || !subtype(type_of(value), type_function))
        refuse(binding, "define the function", "it already has a value");
    return value;
}
