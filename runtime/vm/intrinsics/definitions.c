/* What top-level code defines: globals, methods, types and imports. */
#include "runtime/vm/declare.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/load.h"
#include "runtime/vm/vm.h"

#include <string.h>

static Value *elements_of(Value tuple)
{
    Value *elements = HEAP_ARRAY(Value, field_count(tuple));
    for (size_t i = 0; i < field_count(tuple); i++)
        elements[i] = field_get(tuple, i);
    return elements;
}

static Module *require_module(Value value)
{
    if (type_of(value) != type_module)
        error_raise_type("using", type_module, value);
    return value;
}

/* Top-level code sees its own definitions at once. */
static Value defined(Value result)
{
    world_enter_latest();
    return result;
}

DEFINE_INTRINSIC(declare_global)
{
    if (count > 1 && !is_type(arguments[1]))
        error_raise_type("the type of a global", type_type, arguments[1]);
    binding_declare(arguments[0], count > 1 ? arguments[1] : NULL);
    return defined(value_nothing);
}

DEFINE_INTRINSIC(define_constant)
{
    binding_set_constant(arguments[0], arguments[1]);
    return defined(value_nothing);
}

DEFINE_INTRINSIC(define_function)
{
    return defined(binding_function(arguments[0]));
}

DEFINE_INTRINSIC(define_method)
{
    Type *parameters = arguments[2];
    if (parameters == type_bottom)
        return value_nothing;
    runtime_lock();
    uint64_t before = world_latest();
    method_define(arguments[0], (Type **)elements_of(arguments[1]), (uint32_t)field_count(arguments[1]),
                  parameters);
    /* A library closure's methods are defined when its maker is first called, in whatever world that is. */
    bool advanced = world_latest() != before;
    runtime_unlock();
    return advanced ? defined(value_nothing) : value_nothing;
}

DEFINE_INTRINSIC(declare_type)
{
    const Binding *binding = arguments[0];
    const char *kind = ((Symbol *)arguments[1])->name;
    Form form = !strcmp(kind, "abstract")  ? FORM_ABSTRACT
                : !strcmp(kind, "mutable") ? FORM_MUTABLE
                                           : FORM_STRUCT;
    return family_new(binding->module, binding->name, form, (Type **)elements_of(arguments[2]),
                      (uint32_t)field_count(arguments[2]))
        ->wrapper;
}

static Type *require_supertype(const Family *family, Value value)
{
    Type *super = value;
    if (type_of(super) != type_data_type || super->family->form != FORM_ABSTRACT || super->family == family ||
        super->family == family_type)
        error_raise_message("ErrorException",
                            "invalid subtyping in definition of %s: the supertype must be an "
                            "abstract type with all its parameters",
                            family->name->name);
    return super;
}

DEFINE_INTRINSIC(define_type)
{
    Family *family = type_unwrap(arguments[0])->family;
    family->super = require_supertype(family, arguments[1]);
    family->field_count = (uint32_t)field_count(arguments[2]);
    family->field_names = (Symbol **)elements_of(arguments[2]);
    family->field_types = (Type **)elements_of(arguments[3]);
    for (uint32_t i = 0; i < family->field_count; i++)
        if (!is_type(family->field_types[i]) && type_of(family->field_types[i]) != type_variable)
            error_raise_type("the type of a field", type_type, family->field_types[i]);
    uint64_t assigned = bits_of(arguments[4]);
    family->assigned_count = assigned < family->field_count ? (uint32_t)assigned : family->field_count;

    Binding *binding = module_binding(family->module, family->name);
    Type *old = binding->kind == BINDING_CONSTANT && is_type(binding->value) ? binding->value : NULL;
    const Family *old_family = old ? type_unwrap(old)->family : NULL;
    if (old_family && family_repeats(family, old_family))
        return old;
    binding_set_constant(binding, family->wrapper);
    family_complete(family, family->super, family->field_names, family->field_types, family->field_count);
    return defined(family->wrapper);
}

DEFINE_INTRINSIC(latest_world)
{
    return defined(value_nothing);
}

DEFINE_INTRINSIC(library_module)
{
    Module *module = vm_library_module(arguments[0], arguments[1]);
    return module ? module : value_nothing;
}

DEFINE_INTRINSIC(include_library)
{
    const char *name = ((String *)arguments[1])->bytes;
    Source *source = source_of_library(name);
    if (!source)
        error_raise_message("ErrorException", "the library has no file %s", name);
    return vm_run_source(arguments[0], source, false);
}

DEFINE_INTRINSIC(use_module)
{
    module_use(arguments[0], require_module(arguments[1]));
    return value_nothing;
}

DEFINE_INTRINSIC(import_name)
{
    module_import(arguments[0], require_module(arguments[1]), arguments[2],
                  bits_of(arguments[3]) ? BINDING_IMPORTED : BINDING_USED);
    return defined(value_nothing);
}

DEFINE_INTRINSIC(export_name)
{
    module_binding(arguments[0], arguments[1])->exported = true;
    return value_nothing;
}

DEFINE_INTRINSIC(include_text)
{
    const String *text = arguments[2];
    Source *source = source_new(((String *)arguments[1])->bytes, text->bytes, (size_t)text->length);
    world_pin();
    Value result = vm_run_source(require_module(arguments[0]), source, false);
    world_unpin();
    return result;
}
