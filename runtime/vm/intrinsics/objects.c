/* Making values, and reading and writing their fields. */
#include "runtime/vm/error.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/module.h"
#include "runtime/vm/subtype.h"

static Type *require_type(const char *context, Value value)
{
    if (!is_type(value))
        error_raise_type(context, type_type, value);
    return value;
}

static Value require_value(const char *context, Value value, Type *type)
{
    if (!value_isa(value, type))
        error_raise_type(context, type, value);
    return value;
}

DEFINE_INTRINSIC(identical)
{
    return box_bool(values_identical(arguments[0], arguments[1]));
}

DEFINE_INTRINSIC(identity_hash)
{
    return box_bits(type_uint64, value_identity_hash(arguments[0]));
}

DEFINE_INTRINSIC(typeof)
{
    return type_of(arguments[0]);
}

DEFINE_INTRINSIC(isa)
{
    return box_bool(value_isa(arguments[0], require_type("isa", arguments[1])));
}

DEFINE_INTRINSIC(typeassert)
{
    return require_value("typeassert", arguments[0], require_type("typeassert", arguments[1]));
}

DEFINE_INTRINSIC(tuple)
{
    return tuple_new(arguments, count);
}

DEFINE_INTRINSIC(new)
{
    Type *type = require_type("new", arguments[0]);
    if (!type->concrete || (type->family->form != FORM_STRUCT && type->family->form != FORM_MUTABLE))
        error_raise_type("new", type_data_type, type);
    if (count - 1 > type_field_count(type) || count - 1 < type->family->assigned_count)
        error_raise_message("ErrorException", "new: wrong number of fields for %s", type->family->name->name);
    for (size_t i = 1; i < count; i++)
        require_value("new", arguments[i], type_field(type, i - 1));
    return struct_new(type, arguments + 1, count - 1);
}

DEFINE_INTRINSIC(closure)
{
    Value types[count];
    for (size_t i = 1; i < count; i++)
        types[i] = dispatch_type_of(arguments[i]);
    Type *type = type_instantiate(type_unwrap(arguments[0])->family, types + 1, count - 1);
    return struct_new(type, arguments + 1, count - 1);
}

/* -1 if there is no such field. */
static int64_t find_field(const Type *type, Value field)
{
    if (type_of(field) == type_symbol)
        return type_field_index(type, field);
    uint64_t index = bits_of(require_value("getfield", field, type_int64)) - 1;
    return index < type_field_count(type) ? (int64_t)index : -1;
}

static size_t require_field(Value holder, Type *type, Value field)
{
    int64_t index = find_field(type, field);
    if (index < 0 && type_of(field) == type_symbol)
        error_raise_new("FieldError", (Value[]){type, field}, 2);
    if (index < 0)
        error_raise_new("BoundsError", (Value[]){holder, field}, 2);
    return (size_t)index;
}

static Binding *global_of(Value holder, Value field)
{
    return type_of(holder) == type_module && type_of(field) == type_symbol ? module_binding(holder, field)
                                                                           : NULL;
}

DEFINE_INTRINSIC(getfield)
{
    Value holder = arguments[0];
    Binding *global = global_of(holder, arguments[1]);
    if (global)
        return binding_get(global);
    const int32_t element = type_of(holder)->family == family_named_tuple
                                ? type_element_index(type_of(holder), arguments[1])
                                : -1;
    if (element >= 0)
        return field_get(field_get(holder, 0), (size_t)element);
    Value value = field_get(holder, require_field(holder, type_of(holder), arguments[1]));
    if (!value)
        error_raise_undefined_reference();
    return value;
}

DEFINE_INTRINSIC(setfield)
{
    Value holder = arguments[0];
    Binding *global = global_of(holder, arguments[1]);
    if (global) {
        binding_set(global, arguments[2]);
        return value_nothing;
    }
    Type *type = type_of(holder);
    if (type->family->form != FORM_MUTABLE)
        error_raise_message("ErrorException", "setfield!: immutable struct of type %s cannot be changed",
                            type->family->name->name);
    size_t index = require_field(holder, type, arguments[1]);
    field_set(holder, index, require_value("setfield!", arguments[2], type_field(type, index)));
    return value_nothing;
}

DEFINE_INTRINSIC(field_defined)
{
    Binding *global = global_of(arguments[0], arguments[1]);
    if (global)
        return box_bool(binding_resolve(global));
    int64_t index = find_field(type_of(arguments[0]), arguments[1]);
    return box_bool(index >= 0 && field_get(arguments[0], (size_t)index));
}

DEFINE_INTRINSIC(field_count)
{
    return box_int((int64_t)field_count(arguments[0]));
}

DEFINE_INTRINSIC(field_type)
{
    Type *type = require_type("fieldtype", arguments[0]), *body = type_unwrap(type);
    if (type == type_module)
        return type_any;
    if (body->kind != TYPE_DATA || (body->family == family_tuple && !type_is_fixed_tuple(body)))
        error_raise_type("fieldtype", type_data_type, type);
    const int32_t element = type_is_whole_named_tuple(body) ? type_element_index(body, arguments[1]) : -1;
    if (element >= 0)
        return type_field(body->parameters[1], (size_t)element);
    return type_rewrap(type_field(body, require_field(type, body, arguments[1])), type);
}
