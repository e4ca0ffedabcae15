/* Giving values to type variables. */
#include "runtime/vm/layout.h"
#include "runtime/vm/subtype.h"
#include "runtime/vm/thread.h"

typedef struct Substitution {
    Type *const *variables;
    const Value *values;
    size_t count;
    const struct Substitution *outer;
} Substitution;

static Value substitute(Value value, const Substitution *substitution);

Type *type_or_variable(const char *context, Value value)
{
    if (!is_type(value) && type_of(value) != type_variable)
        error_raise_type(context, type_type, value);
    return value;
}

static Value value_of_variable(Type *variable, const Substitution *substitution)
{
    for (; substitution; substitution = substitution->outer)
        for (size_t i = 0; i < substitution->count; i++)
            if (substitution->variables[i] == variable)
                return substitution->values[i];
    return variable;
}

/* The variable is renamed, so that it captures none in the values. */
static Type *substitute_where(const Type *type, const Substitution *substitution)
{
    Type *upper = type_or_variable("a bound", substitute(type->variable->upper, substitution));
    Value fresh = type_variable_new(type->variable->name, upper);
    const Substitution inner = {&type->variable, &fresh, 1, substitution};
    return type_where(fresh, substitute(type->body, &inner));
}

static Type *union_checked(const Value *members, size_t count)
{
    for (size_t i = 0; i < count; i++)
        type_or_variable("Union", members[i]);
    return type_union_of((Type *const *)members, count);
}

static Value substitute(Value value, const Substitution *substitution)
{
    Type *type = value;
    if (!type || !is_type_object(type) || !type->open)
        return value;
    if (type->kind == TYPE_VARIABLE)
        return value_of_variable(type, substitution);
    if (type->kind == TYPE_WHERE)
        return substitute_where(type, substitution);
    if (type->kind == TYPE_VARARG)
        return type_vararg_of(type_or_variable("Vararg", substitute(type->body, substitution)),
                              substitute(type->length, substitution));
    Value *parameters = HEAP_ARRAY(Value, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        parameters[i] = substitute(type->parameters[i], substitution);
    return type->kind == TYPE_UNION ? union_checked(parameters, type->count)
                                    : type_instantiate(type->family, parameters, type->count);
}

Value type_substitute(Value type, Type *const *variables, const Value *values, size_t count)
{
    return substitute(type, &(Substitution){variables, values, count, NULL});
}

Type *type_where_all(Type *const *variables, size_t count, Type *type)
{
    while (count--)
        type = type_where(variables[count], type);
    return type;
}

Type *type_rewrap(Type *type, Type *wrapped)
{
    return wrapped->kind == TYPE_WHERE ? type_where(wrapped->variable, type_rewrap(type, wrapped->body))
                                       : type;
}

static bool may_be_parameter(Value value)
{
    Type *type = type_of(value);
    if (is_type_object(value) || type == type_symbol)
        return type != type_vararg;
    if (type->family != family_tuple) {
        const Layout *cell = cell_layout(type);
        return cell->in_place && cell->first_reference < 0;
    }
    for (size_t i = 0; i < type->count; i++)
        if (!may_be_parameter(field_get(value, i)))
            return false;
    return true;
}

static void check_parameter(Type *head, const Type *variable, Type *upper, Value parameter)
{
    if (!may_be_parameter(parameter))
        error_raise_type("a type parameter", type_type, parameter);
    if (upper == type_any || upper->open || (is_type_object(parameter) && ((Type *)parameter)->open))
        return;
    if (!is_type(parameter) || !subtype(parameter, upper)) {
        const String *context = string_format("%s, in %s", type_text(head)->bytes, variable->name->name);
        Type *below = type_variable_new(variable->name, upper);
        error_raise_type(context->bytes,
                         type_where(below, type_instantiate(family_type, (Value[]){below}, 1)), parameter);
    }
}

static Type *apply_vararg(const Value *parameters, size_t count)
{
    if (count < 1 || count > 2)
        error_raise_message("ErrorException", "Vararg takes one or two parameters");
    return type_vararg_of(type_or_variable("Vararg", parameters[0]), count == 2 ? parameters[1] : NULL);
}

Value type_apply(Value head, const Value *parameters, size_t count)
{
    enum { VARIABLE_LIMIT = 256 };
    if (head == type_union)
        return union_checked(parameters, count);
    if (head == type_tuple)
        return type_instantiate(family_tuple, parameters, count);
    if (head == value_vararg)
        return apply_vararg(parameters, count);
    Type *variables[VARIABLE_LIMIT];
    Type *body = head;
    for (size_t i = 0; i < count; i++, body = body->body) {
        if (i == VARIABLE_LIMIT || (i && type_of(body) != type_union_all))
            error_raise_message("ErrorException", "too many parameters for the type %s",
                                type_text(head)->bytes);
        if (type_of(body) != type_union_all)
            error_raise_type("Type{...} expression", type_union_all, body);
        variables[i] = body->variable;
        check_parameter(head, variables[i], type_substitute(variables[i]->upper, variables, parameters, i),
                        parameters[i]);
    }
    if (!count)
        return type_or_variable("Type{...} expression", head);
    if (body->family && type_unwrap(body->family->wrapper) == body && count == body->count &&
        head == body->family->wrapper)
        return type_instantiate(body->family, parameters, count);
    return type_substitute(body, variables, parameters, count);
}
