/* Types: how they are represented, made and compared. */
#ifndef LAPSE_VM_TYPE_H
#define LAPSE_VM_TYPE_H

#include "runtime/vm/table.h"
#include "runtime/vm/value.h"

typedef struct Layout Layout;
typedef struct MethodTable MethodTable;
typedef struct Module Module;
typedef struct Dependents Dependents;

typedef enum { TYPE_DATA, TYPE_UNION, TYPE_WHERE, TYPE_VARIABLE, TYPE_VARARG } TypeKind;

typedef enum {
    FORM_ABSTRACT,
    FORM_STRUCT,
    FORM_MUTABLE,
    FORM_OPAQUE, /* laid out by C code: strings, symbols, types, modules */
    FORM_SIGNED,
    FORM_UNSIGNED, /* Bool and Char too */
    FORM_FLOAT,
    FORM_POINTER,
} Form;

/* What all instantiations of one declaration share.
 *
 * Whatever is cached by types (an instantiation, a specialised method) is kept by the youngest
 * family that it mentions. So when a closure or a redefined struct is no longer reachable,
 * everything made for it is collected with it. */
typedef struct Family {
    Symbol *name;
    Module *module;
    Form form;
    uint8_t width; /* of a primitive, in bytes */
    bool complete; /* its supertype and field types have been given */
    bool is_function, is_closure;
    uint64_t serial; /* the order of declaration */
    uint32_t variable_count, field_count;
    uint32_t assigned_count; /* this many leading fields are set by every constructor */
    Type **variables;
    Symbol **field_names;
    Type **field_types; /* these two are written in terms of the variables */
    Type *super;
    Type *wrapper;              /* the value of the declared name */
    MethodTable *methods[2][2]; /* [constructors, or calls of its values][with keywords] */
    Table types, instances;
    LIST(Weak *) subfamilies; /* of an abstract family: those declared directly under it */
    Dependents *dependents;   /* code that assumed that list to be whole */
} Family;

/* Closed data types and unions are interned, so concrete types are equal only if identical.
 * The empty union is the bottom type. */
struct Type {
    Object header;
    TypeKind kind;
    bool concrete;
    bool open;      /* it mentions a variable that it does not bind */
    uint32_t count; /* of parameters */
    uint32_t depth; /* of nesting */
    uint64_t hash;
    Family *owner; /* the youngest family mentioned */

    Family *family;    /* TYPE_DATA */
    Value *parameters; /* TYPE_DATA; TYPE_UNION: its members */
    Type *variable;    /* TYPE_WHERE */
    Type *body;        /* TYPE_WHERE; TYPE_VARARG: the element */
    Value length;      /* TYPE_VARARG: a variable or an Int; null for any */
    Symbol *name;      /* TYPE_VARIABLE */
    Type *upper;       /* TYPE_VARIABLE */

    /* Filled in on first use. */
    Type *_Atomic super;
    Type *_Atomic singleton;
    Layout *_Atomic layout;
    Layout *layout_begun;
    const struct Shape *_Atomic shape; /* the JIT's own */
};

/* The name in C, and the name in the language. */
/* clang-format off */
#define BUILTIN_TYPES(X) \
    X(any, Any) \
    X(data_type, DataType) \
    X(union, Union) \
    X(union_all, UnionAll) \
    X(variable, TypeVar) \
    X(vararg, TypeofVararg) \
    X(type, Type) \
    X(tuple, Tuple) \
    X(named_tuple, NamedTuple) \
    X(function, Function) \
    X(nothing, Nothing) \
    X(symbol, Symbol) \
    X(abstract_string, AbstractString) \
    X(string, String) \
    X(module, Module) \
    X(number, Number) \
    X(real, Real) \
    X(abstract_float, AbstractFloat) \
    X(integer, Integer) \
    X(signed, Signed) \
    X(unsigned, Unsigned) \
    X(abstract_char, AbstractChar) \
    X(bool, Bool) \
    X(char, Char) \
    X(int8, Int8) \
    X(int16, Int16) \
    X(int32, Int32) \
    X(int64, Int64) \
    X(uint8, UInt8) \
    X(uint16, UInt16) \
    X(uint32, UInt32) \
    X(uint64, UInt64) \
    X(float32, Float32) \
    X(float64, Float64) \
    X(ref, Ref) \
    X(pointer, Ptr) \
    X(c_string, Cstring) \
    X(box, Box) \
    X(thrown, Thrown) \
    X(internal, Internal)
/* clang-format on */

#define DECLARE_TYPE(name, hosted) extern Type *type_##name;
BUILTIN_TYPES(DECLARE_TYPE)
#undef DECLARE_TYPE
extern Type *type_bottom, *type_byte_pointer;
extern Value value_vararg; /* `Vararg` */
extern Family *family_type, *family_tuple, *family_named_tuple, *family_pointer;

/* Deeper types are refused, which bounds every recursion over one. */
enum { TYPE_DEPTH_LIMIT = 200 };

/* True for variables and Vararg too, which are not types to the program. */
static inline bool is_type_object(const void *value)
{
    const Type *kind = type_of(value);
    return kind == type_data_type || kind == type_union || kind == type_union_all || kind == type_variable ||
           kind == type_vararg;
}

static inline bool is_type(const void *value)
{
    const Type *kind = type_of(value);
    return kind == type_data_type || kind == type_union || kind == type_union_all;
}

static inline bool type_is_primitive(const Type *type)
{
    return type->concrete && type->family->form >= FORM_SIGNED;
}

static inline bool type_is_float(const Type *type)
{
    return type == type_float64 || type == type_float32;
}

/* The members of a union; any other type is its own only member. */
static inline uint32_t type_member_count(const Type *type)
{
    return type->kind == TYPE_UNION ? type->count : 1;
}

static inline Type *type_member(Type *type, uint32_t index)
{
    return type->kind == TYPE_UNION ? type->parameters[index] : type;
}

/* ---- Making types ---- */

/* A type with only its kind set. */
Type *type_allocate(TypeKind kind);
Type *type_variable_new(Symbol *name, Type *upper);
/* Gives just `body` if it does not mention the variable. */
Type *type_where(Type *variable, Type *body);
Type *type_vararg_of(Type *element, Value length);
Type *type_union_of(Type *const *members, size_t count);
Type *type_union_pair(Type *a, Type *b);
/* Does not check the parameters against their bounds. */
Type *type_instantiate(Family *family, const Value *parameters, size_t count);
Type *type_tuple_of(Type *const *elements, size_t count);
/* `Type{type}` */
Type *type_singleton(Type *type);
/* `head{parameters...}`, with all the checks. */
Value type_apply(Value head, const Value *parameters, size_t count);
Value type_substitute(Value type, Type *const *variables, const Value *values, size_t count);
/* `type` under a `where` for each of the variables that it needs, the first outermost. */
Type *type_where_all(Type *const *variables, size_t count, Type *type);
/* `type` under the `where`s that `wrapped` starts with. */
Type *type_rewrap(Type *type, Type *wrapped);
bool type_mentions(Value type, const Type *variable);
/* Gives the value, or raises TypeError if it is neither. */
Type *type_or_variable(const char *context, Value value);

/* What dispatch sees: the type of a value, or `Type{T}` for a type T. */
static inline Type *dispatch_type_of(Value value)
{
    return is_type(value) ? type_singleton(value) : type_of(value);
}

/* ---- Reading types ---- */

/* The body under all `where`s. */
Type *type_unwrap(Type *type);
Type *type_supertype(Type *data_type);
/* T for a closed `Type{T}`, and otherwise null. */
Type *type_singleton_value(const Type *type);
/* Whether all values of the type have the same dispatch type. */
bool type_is_leaf(const Type *type);
/* A tuple type whose length is known. */
bool type_is_fixed_tuple(const Type *type);
uint32_t type_field_count(const Type *data_type);
Type *type_field(Type *data_type, size_t index);
/* -1 if there is none. */
int32_t type_field_index(const Type *data_type, const Symbol *name);
/* A named tuple has one field, the tuple of its elements, and its names are those of the elements. This is
 * true if its type has the names and a tuple type of as many elements. */
bool type_is_whole_named_tuple(const Type *type);
/* -1 if the named tuple has no element of that name. */
int32_t type_element_index(const Type *whole_named_tuple, const void *name);

/* As the program would write it. */
String *type_text(Value type);
/* The same, with the names that the program's constants give to its own types. Takes the runtime's lock. */
String *type_text_with_aliases(Value type);

#endif
