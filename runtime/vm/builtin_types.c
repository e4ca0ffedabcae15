/* The types that C code knows by name. */
#include "runtime/vm/declare.h"
#include "runtime/vm/method.h"
#include "runtime/vm/module.h"

#define DEFINE_TYPE(name, hosted) Type *type_##name;
BUILTIN_TYPES(DEFINE_TYPE)
#undef DEFINE_TYPE
Type *type_bottom, *type_byte_pointer;
Value value_vararg;
Family *family_type, *family_tuple, *family_named_tuple, *family_pointer;

static Type *declare(const char *name, Form form, Type *super)
{
    Family *family = family_new(module_base, symbol_from(name), form, NULL, 0);
    family_complete(family, super, NULL, NULL, 0);
    return family->wrapper;
}

static Type *declare_primitive(const char *name, Form form, uint8_t width, Type *super)
{
    Type *type = declare(name, form, super);
    type->family->width = width;
    return type;
}

static Family *declare_generic(const char *name, Form form)
{
    Type *variable = type_variable_new(symbol_from("T"), type_any);
    return family_new(module_base, symbol_from(name), form, heap_copy(&variable, sizeof variable), 1);
}

static Type *declare_mutable(const char *name, const char *const *fields, Type *const *types, uint32_t count)
{
    Symbol **names = HEAP_ARRAY(Symbol *, count);
    for (uint32_t i = 0; i < count; i++)
        names[i] = symbol_from(fields[i]);
    Family *family = family_new(module_base, symbol_from(name), FORM_MUTABLE, NULL, 0);
    family_complete(family, type_any, names, heap_copy(types, count * sizeof(Type *)), count);
    return family->wrapper;
}

/* These are made before their own type is, and patched. */
static void declare_kinds(void)
{
    type_any = declare("Any", FORM_ABSTRACT, NULL);
    type_any->family->super = type_any;
    type_data_type = declare("DataType", FORM_OPAQUE, type_any);
    type_any->header.type = type_data_type->header.type = type_data_type;
    type_union = declare("Union", FORM_OPAQUE, type_any);
    type_union_all = declare("UnionAll", FORM_OPAQUE, type_any);
    type_variable = declare("TypeVar", FORM_OPAQUE, type_any);
    type_vararg = declare("TypeofVararg", FORM_OPAQUE, type_any);
    type_bottom = type_allocate(TYPE_UNION);

    family_type = declare_generic("Type", FORM_ABSTRACT);
    family_complete(family_type, type_any, NULL, NULL, 0);
    type_type = family_type->wrapper;

    value_vararg = type_vararg_of(type_any, NULL);
    family_tuple = declare("Tuple", FORM_STRUCT, type_any)->family;
    type_tuple = family_tuple->wrapper = type_instantiate(family_tuple, &value_vararg, 1);
    type_function = declare("Function", FORM_ABSTRACT, type_any);
}

static void declare_numbers(void)
{
    type_number = declare("Number", FORM_ABSTRACT, type_any);
    type_real = declare("Real", FORM_ABSTRACT, type_number);
    type_abstract_float = declare("AbstractFloat", FORM_ABSTRACT, type_real);
    type_integer = declare("Integer", FORM_ABSTRACT, type_real);
    type_signed = declare("Signed", FORM_ABSTRACT, type_integer);
    type_unsigned = declare("Unsigned", FORM_ABSTRACT, type_integer);
    type_float32 = declare_primitive("Float32", FORM_FLOAT, 4, type_abstract_float);
    type_float64 = declare_primitive("Float64", FORM_FLOAT, 8, type_abstract_float);
    type_bool = declare_primitive("Bool", FORM_UNSIGNED, 1, type_integer);
    type_int8 = declare_primitive("Int8", FORM_SIGNED, 1, type_signed);
    type_int16 = declare_primitive("Int16", FORM_SIGNED, 2, type_signed);
    type_int32 = declare_primitive("Int32", FORM_SIGNED, 4, type_signed);
    type_int64 = declare_primitive("Int64", FORM_SIGNED, 8, type_signed);
    type_uint8 = declare_primitive("UInt8", FORM_UNSIGNED, 1, type_unsigned);
    type_uint16 = declare_primitive("UInt16", FORM_UNSIGNED, 2, type_unsigned);
    type_uint32 = declare_primitive("UInt32", FORM_UNSIGNED, 4, type_unsigned);
    type_uint64 = declare_primitive("UInt64", FORM_UNSIGNED, 8, type_unsigned);
}

static void declare_pointers(void)
{
    Family *reference = declare_generic("Ref", FORM_ABSTRACT);
    family_complete(reference, type_any, NULL, NULL, 0);
    type_ref = reference->wrapper;
    family_pointer = declare_generic("Ptr", FORM_POINTER);
    family_pointer->width = sizeof(void *);
    family_complete(family_pointer, type_instantiate(reference, (Value *)family_pointer->variables, 1), NULL,
                    NULL, 0);
    type_pointer = family_pointer->wrapper;
    type_c_string = declare_primitive("Cstring", FORM_POINTER, sizeof(void *), type_any);
    type_byte_pointer = type_instantiate(family_pointer, (Value[]){type_uint8}, 1);
}

static void declare_named_tuple(void)
{
    Type *variables[] = {type_variable_new(symbol_from("names"), type_any),
                         type_variable_new(symbol_from("T"), type_tuple)};
    Symbol *field = symbol_from("#elements");
    family_named_tuple = family_new(module_base, symbol_from("NamedTuple"), FORM_STRUCT,
                                    heap_copy(variables, sizeof variables), 2);
    family_named_tuple->assigned_count = 1;
    family_complete(family_named_tuple, type_any, heap_copy(&field, sizeof(Symbol *)),
                    family_named_tuple->variables + 1, 1);
    type_named_tuple = family_named_tuple->wrapper;
}

static void declare_others(void)
{
    type_nothing = declare("Nothing", FORM_STRUCT, type_any);
    type_symbol = declare("Symbol", FORM_OPAQUE, type_any);
    type_module = declare("Module", FORM_OPAQUE, type_any);
    type_internal = declare("Internal", FORM_OPAQUE, type_any);
    type_abstract_string = declare("AbstractString", FORM_ABSTRACT, type_any);
    type_string = declare("String", FORM_OPAQUE, type_abstract_string);
    type_abstract_char = declare("AbstractChar", FORM_ABSTRACT, type_any);
    type_char = declare_primitive("Char", FORM_UNSIGNED, 4, type_abstract_char);
    type_box = declare_mutable("Box", (const char *[]){"contents"}, (Type *[]){type_any}, 1);
    type_thrown = declare_mutable("Thrown", (const char *[]){"exception", "entries", "entry_count"},
                                  (Type *[]){type_any, type_byte_pointer, type_int64}, 3);
}

static void define(const char *name, Value value)
{
    Binding *binding = module_binding(module_base, symbol_from(name));
    binding_set_constant(binding, value);
    binding->exported = value != type_box && value != type_thrown && value != type_internal &&
                        value != type_vararg && value != value_keyword_call;
}

void builtin_types_start(void)
{
    module_base = module_new(symbol_from("Base"), NULL, true);
    declare_kinds();
    declare_numbers();
    declare_pointers();
    declare_others();
    values_start();
    declare_named_tuple();
    module_base->header.type = type_module;
    module_main = module_new(symbol_from("Main"), NULL, false);
    module_use(module_main, module_base);
    value_keyword_call = function_new(module_base, symbol_from("keyword_call"));

#define BIND_TYPE(name, hosted) define(#hosted, type_##name);
    BUILTIN_TYPES(BIND_TYPE)
#undef BIND_TYPE
    define("Vararg", value_vararg);
    define("nothing", value_nothing);
    define("Base", module_base);
    define("Main", module_main);
    define("keyword_call", value_keyword_call);
}
