/* Making types, and asking about them. */
#include "runtime/vm/compiler.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/layout.h"
#include "runtime/vm/subtype.h"

static Type *require_data_type(const char *context, Value value)
{
    Type *body = type_unwrap(type_or_variable(context, value));
    if (body->kind != TYPE_DATA)
        error_raise_type(context, type_data_type, value);
    return body;
}

DEFINE_INTRINSIC(subtype)
{
    return box_bool(subtype(type_or_variable("<:", arguments[0]), type_or_variable("<:", arguments[1])));
}

DEFINE_INTRINSIC(apply_type)
{
    return type_apply(arguments[0], arguments + 1, count - 1);
}

DEFINE_INTRINSIC(type_variable)
{
    return type_variable_new(arguments[0], type_or_variable("the bound of a type variable", arguments[1]));
}

DEFINE_INTRINSIC(type_where)
{
    return type_where(arguments[0], type_or_variable("where", arguments[1]));
}

DEFINE_INTRINSIC(type_join)
{
    return type_join(type_or_variable("typejoin", arguments[0]), type_or_variable("typejoin", arguments[1]));
}

DEFINE_INTRINSIC(supertype)
{
    return type_rewrap(type_supertype(require_data_type("supertype", arguments[0])), arguments[0]);
}

DEFINE_INTRINSIC(type_parameters)
{
    const Type *body = type_unwrap(type_or_variable("type parameters", arguments[0]));
    return tuple_new(body->parameters, body->count);
}

DEFINE_INTRINSIC(field_names)
{
    const Family *family = require_data_type("fieldnames", arguments[0])->family;
    return tuple_new((const Value *)family->field_names, family->field_count);
}

DEFINE_INTRINSIC(type_name)
{
    return require_data_type("nameof", arguments[0])->family->name;
}

DEFINE_INTRINSIC(type_text)
{
    return type_text_with_aliases(arguments[0]);
}

DEFINE_INTRINSIC(is_concrete)
{
    return box_bool(is_type(arguments[0]) && ((Type *)arguments[0])->concrete);
}

DEFINE_INTRINSIC(is_mutable)
{
    const Family *family = type_unwrap(type_or_variable("ismutabletype", arguments[0]))->family;
    return box_bool(family && (family->form == FORM_MUTABLE || family->form == FORM_OPAQUE));
}

DEFINE_INTRINSIC(is_bits)
{
    Type *type = type_or_variable("isbitstype", arguments[0]);
    const Layout *cell = cell_layout(type);
    return box_bool(type->concrete && cell->in_place && cell->first_reference < 0);
}

DEFINE_INTRINSIC(cell_size)
{
    return box_int(cell_layout(type_or_variable("sizeof", arguments[0]))->size);
}

DEFINE_INTRINSIC(return_type)
{
    for (size_t i = 0; i < count; i++)
        type_or_variable("return_type", arguments[i]);
    return vm_options.compiler ? vm_options.compiler->return_type((Type *const *)arguments, count) : type_any;
}

DEFINE_INTRINSIC(applicable)
{
    return box_bool(instance_for_values(arguments, count)->method);
}
