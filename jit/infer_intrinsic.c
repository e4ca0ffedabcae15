/* What each intrinsic gives. */
#include "jit/infer.h"

#include "runtime/vm/layout.h"

typedef struct {
    IntrinsicId id;
    Value *arguments;
    size_t count;
    Value result;
} Folding;

static void run_folding(void *data)
{
    Folding *folding = data;
    folding->result = intrinsics[folding->id].run(folding->arguments, folding->count);
}

/* Null if an argument is not constant, or if it raises: that is left for run time. */
static Value fold(IntrinsicId id, const Fact *arguments, size_t count)
{
    Folding folding = {id, HEAP_ARRAY(Value, count), count, NULL};
    for (size_t i = 0; i < count; i++) {
        if (!arguments[i].constant)
            return NULL;
        folding.arguments[i] = arguments[i].constant;
    }
    error_catch(run_folding, &folding);
    return folding.result;
}

static Type *given_type(Fact fact)
{
    Type *type = fact_as_type(fact);
    return type ? type : type_any;
}

static Type *declared_result(IntrinsicId id, const Fact *arguments)
{
    switch (intrinsics[id].result) {
    case RESULT_SAME:
        return arguments[0].type;
    case RESULT_GIVEN:
        return given_type(arguments[0]);
    case RESULT_NEVER:
        return type_bottom;
    case RESULT_NOTHING:
        return type_nothing;
    case RESULT_BOOL:
        return type_bool;
    case RESULT_INT:
        return type_int64;
    case RESULT_UINT:
        return type_uint64;
    case RESULT_SYMBOL:
        return type_symbol;
    case RESULT_STRING:
        return type_string;
    case RESULT_TUPLE:
        return type_tuple;
    case RESULT_THROWN:
        return type_thrown;
    case RESULT_BYTES:
        return type_byte_pointer;
    default:
        return type_any;
    }
}

int64_t infer_field_index(const Type *holder, Value field)
{
    if (field && type_of(field) == type_symbol)
        return type_field_index(holder, field);
    bool in_range = field && type_of(field) == type_int64 && bits_of(field) - 1 < type_field_count(holder);
    return in_range ? (int64_t)bits_of(field) - 1 : -1;
}

static Type *tuple_field(Type *holder, const Type *tuple, Fact field)
{
    if (field.type == type_symbol)
        return type_bottom;
    Fact any = fact_of_type(type_bottom);
    for (uint32_t i = 0; i < tuple->count; i++) {
        bool repeats = i == tuple->count - 1 && !type_is_fixed_tuple(tuple);
        uint64_t index = field.constant && field.type == type_int64 ? bits_of(field.constant) - 1 : i;
        if (index == i || (repeats && index > i))
            fact_widen(&any, fact_of_type(type_rewrap(type_tuple_element(tuple, i), holder)));
    }
    return any.type;
}

static Type *named_tuple_element(const Type *holder, Value name)
{
    if (!holder->concrete || !name)
        return type_any;
    const int32_t index = type_element_index(holder, name);
    return index < 0 ? type_bottom : ((Type *)holder->parameters[1])->parameters[index];
}

static Type *field_result(Type *holder, Fact field)
{
    Type *body = type_unwrap(holder);
    if (!body->family || body->family->form == FORM_ABSTRACT || body == type_module)
        return type_any;
    if (body->family == family_tuple)
        return tuple_field(holder, body, field);
    if (body->family == family_named_tuple && field.type != type_int64)
        return named_tuple_element(holder, field.constant);
    int64_t index = infer_field_index(body, field.constant);
    if (field.constant)
        return index < 0 ? type_bottom : type_rewrap(type_field(body, (size_t)index), holder);
    Fact any = fact_of_type(type_bottom);
    for (uint32_t i = 0; i < type_field_count(body); i++)
        fact_widen(&any, fact_of_type(type_rewrap(type_field(body, i), holder)));
    return any.type;
}

static Value constant_field(Instance *caller, const Fact *arguments)
{
    Value holder = arguments[0].constant, field = arguments[1].constant;
    if (!holder || !field)
        return NULL;
    if (type_of(holder) == type_module && type_of(field) == type_symbol)
        return infer_global(caller, module_binding(holder, field));
    int64_t index = infer_field_index(type_of(holder), field);
    return index >= 0 && type_of(holder)->family->form == FORM_STRUCT ? field_get(holder, (size_t)index)
                                                                      : NULL;
}

static Value known_identity(Fact a, Fact b)
{
    return types_may_overlap(a.type, b.type) ? NULL : value_false;
}

static Value known_isa(Fact value, Type *type)
{
    if (!type)
        return NULL;
    return subtype(value.type, type) ? value_true : types_may_overlap(value.type, type) ? NULL : value_false;
}

typedef struct {
    Instance *caller;
    Fact *arguments;
    size_t count;
    Type *result;
} ResultQuery;

static void query_result(void *data)
{
    ResultQuery *query = data;
    query->result = infer_result_type(query->caller, query->arguments, query->count);
}

/* Inside a cycle the answer could still change, so it is left for run time. */
static Value known_return_type(Instance *caller, const Fact *arguments, size_t count)
{
    ResultQuery query = {caller, HEAP_ARRAY(Fact, count), count, NULL};
    for (size_t i = 0; i < count; i++) {
        if (!fact_as_type(arguments[i]))
            return NULL;
        query.arguments[i] = fact_of_type(arguments[i].constant);
    }
    return infer_is_unsettled(query_result, &query) ? NULL : query.result;
}

static bool is_immutable(const Type *type)
{
    return type && type->concrete && type->family->form == FORM_STRUCT;
}

/* The result where the types alone give it, and the intrinsic cannot raise. */
static Value known_result(Instance *caller, IntrinsicId id, const Fact *arguments, size_t count)
{
    Type *first = count ? arguments[0].type : type_bottom;
    switch (id) {
    case INTRINSIC_identical:
        return known_identity(arguments[0], arguments[1]);
    case INTRINSIC_isa:
        return known_isa(arguments[0], fact_as_type(arguments[1]));
    case INTRINSIC_typeof:
        return first->concrete ? first : NULL;
    case INTRINSIC_field_count:
        return first->concrete || type_is_fixed_tuple(first) ? box_int(type_field_count(first)) : NULL;
    case INTRINSIC_new:
        return is_immutable(fact_as_type(arguments[0])) ? fold(id, arguments, count) : NULL;
    case INTRINSIC_getfield:
        return constant_field(caller, arguments);
    case INTRINSIC_return_type:
        return known_return_type(caller, arguments, count);
    default:
        return NULL;
    }
}

static Type *closure_type(const Fact *arguments, size_t count)
{
    Type *wrapper = given_type(arguments[0]);
    Value *captured = HEAP_ARRAY(Value, count);
    for (size_t i = 1; i < count; i++) {
        if (!type_is_leaf(arguments[i].type))
            return wrapper;
        captured[i] = arguments[i].type;
    }
    return wrapper == type_any ? wrapper
                               : type_instantiate(type_unwrap(wrapper)->family, captured + 1, count - 1);
}

static Fact selected(const Fact *arguments)
{
    if (arguments[0].constant)
        return arguments[arguments[0].constant == value_true ? 1 : 2];
    Fact either = arguments[1];
    fact_widen(&either, arguments[2]);
    return either;
}

static Type *field_type_result(const Fact *arguments)
{
    Type *holder = fact_as_type(arguments[0]);
    bool missing = holder && holder->concrete && field_result(holder, arguments[1]) == type_bottom &&
                   infer_field_index(holder, arguments[1].constant) < 0;
    return missing ? type_bottom : type_type;
}

static Type *pointed_type(const Type *pointer)
{
    bool known = pointer->family == family_pointer && is_type(pointer->parameters[0]);
    return known ? pointer->parameters[0] : type_any;
}

static Fact special_result(IntrinsicId id, const Fact *arguments, size_t count)
{
    switch (id) {
    case INTRINSIC_select:
        return selected(arguments);
    case INTRINSIC_identical:
    case INTRINSIC_isa:
        return fact_of_type(type_bool);
    case INTRINSIC_typeof:
        return fact_of_type(type_data_type);
    case INTRINSIC_typeassert:
        return fact_narrowed(arguments[0], given_type(arguments[1]));
    case INTRINSIC_tuple:
        return fact_of_tuple(arguments, count);
    case INTRINSIC_new:
        return fact_of_type(given_type(arguments[0]));
    case INTRINSIC_closure:
        return fact_of_type(closure_type(arguments, count));
    case INTRINSIC_getfield:
        return fact_of_type(field_result(arguments[0].type, arguments[1]));
    case INTRINSIC_field_count:
        return fact_of_type(type_int64);
    case INTRINSIC_field_type:
        return fact_of_type(field_type_result(arguments));
    case INTRINSIC_return_type:
        return fact_of_type(type_type);
    case INTRINSIC_allocate:
        return fact_of_type(fact_as_type(arguments[0])
                                ? type_instantiate(family_pointer, &arguments[0].constant, 1)
                                : type_pointer);
    case INTRINSIC_load:
        return fact_of_type(pointed_type(arguments[0].type));
    default:
        return fact_of_type(type_any);
    }
}

void infer_intrinsic(Instance *caller, IntrinsicId id, const Fact *arguments, size_t count, Case *outcome)
{
    Value known = intrinsics[id].effect == EFFECT_PURE ? fold(id, arguments, count) : NULL;
    if (!known)
        known = known_result(caller, id, arguments, count);
    outcome->action = known ? ACTION_CONSTANT : ACTION_INTRINSIC;
    outcome->result = known ? fact_of_value(known)
                      : intrinsics[id].result == RESULT_SPECIAL
                          ? special_result(id, arguments, count)
                          : fact_of_type(declared_result(id, arguments));
}
