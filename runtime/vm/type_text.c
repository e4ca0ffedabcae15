/* Types as text, spelled as Julia spells them. */
#include "runtime/vm/layout.h"
#include "runtime/vm/module.h"
#include "runtime/vm/subtype.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/vm.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A constant of the program that is another name for a type. */
typedef struct {
    const char *name;
    Type *type;
} Alias;

typedef struct {
    LIST(char) bytes;
    LIST(Alias) aliases;
    LIST(Type *) implied; /* variables that are written as `<:Bound`, or left off the end */
} Text;

static void add_value(Text *text, Value value);

static void add(Text *text, const char *words)
{
    for (; *words; words++)
        LIST_PUSH(&text->bytes, *words);
}

static void add_list(Text *text, const Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add(text, i ? ", " : "");
        add_value(text, values[i]);
    }
}

static void add_applied(Text *text, const char *name, const Value *values, size_t count)
{
    add(text, name);
    add(text, "{");
    add_list(text, values, count);
    add(text, "}");
}

static bool is_implied(const Text *text, Value value)
{
    for (uint32_t i = 0; i < text->implied.count; i++)
        if (text->implied.items[i] == value)
            return true;
    return false;
}

static bool is_left_off(const Text *text, const Type *type, uint32_t index)
{
    const Type *parameter = type->parameters[index];
    return is_implied(text, type->parameters[index]) &&
           (parameter->upper == type->family->variables[index]->upper || parameter->upper->open);
}

static void add_tuple_type(Text *text, const Type *type)
{
    enum { SPELLED_OUT = 3 };
    uint32_t run = 1;
    while (run < type->count && type->parameters[run] == type->parameters[0])
        run++;
    if (type == type_tuple)
        add(text, "Tuple");
    else if (run == type->count && run > SPELLED_OUT)
        add_applied(text, "NTuple", (Value[]){box_int(run), type->parameters[0]}, 2);
    else
        add_applied(text, "Tuple", type->parameters, type->count);
}

/* Vector{T} for Array{T, 1}, and the like. */
static const char *alias_of(const Type *type)
{
    static const char *const aliases[][3] = {{"Array", "Vector", "Matrix"},
                                             {"AbstractArray", "AbstractVector", "AbstractMatrix"}};
    if (type->family->module != module_base || type->count != 2 || type_of(type->parameters[1]) != type_int64)
        return NULL;
    uint64_t rank = bits_of(type->parameters[1]);
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        if ((rank == 1 || rank == 2) && !strcmp(type->family->name->name, aliases[i][0]))
            return aliases[i][rank];
    return NULL;
}

/* One that stands for the type with its parameter. */
static const char *whole_alias_of(const Type *type)
{
    if (type->family->module != module_base || type->count != 1)
        return NULL;
    const char *name = type->family->name->name;
    Value parameter = type->parameters[0];
    if (strcmp(name, "Complex") == 0)
        return parameter == type_float64 ? "ComplexF64" : parameter == type_float32 ? "ComplexF32" : NULL;
    uint64_t rank =
        strcmp(name, "BitArray") == 0 && type_of(parameter) == type_int64 ? bits_of(parameter) : 0;
    return rank == 1 ? "BitVector" : rank == 2 ? "BitMatrix" : NULL;
}

static void add_named_tuple_type(Text *text, const Type *type)
{
    const Type *elements = type->parameters[1];
    add(text, "@NamedTuple{");
    for (uint32_t i = 0; i < elements->count; i++) {
        add(text, i ? ", " : "");
        add(text, ((Symbol *)field_get(type->parameters[0], i))->name);
        if (elements->parameters[i] != type_any) {
            add(text, "::");
            add_value(text, elements->parameters[i]);
        }
    }
    add(text, "}");
}

static void add_module(Text *text, const Module *module)
{
    if (module->parent)
        add_module(text, module->parent);
    add(text, module->name->name);
    add(text, ".");
}

/* Unless the program can name it without. */
static bool needs_module(const Family *family)
{
    return family->module != module_main &&
           binding_resolve(module_binding(module_main, family->name)) != family->wrapper;
}

static void add_data_type(Text *text, const Type *type)
{
    const Family *family = type->family;
    if (family == family_tuple) {
        add_tuple_type(text, type);
        return;
    }
    if (type_is_whole_named_tuple(type)) {
        add_named_tuple_type(text, type);
        return;
    }
    const char *alias = alias_of(type), *name = alias ? alias : family->name->name;
    if (whole_alias_of(type)) {
        add(text, whole_alias_of(type));
        return;
    }
    if (family->is_closure || family->is_function) {
        add(text, string_format(family->is_closure ? "var\"#%s\"" : "typeof(%s)", name)->bytes);
        name = "";
    } else if (!alias && needs_module(family)) {
        add_module(text, family->module);
    }
    uint32_t count = alias ? 1 : type->count;
    while (count && is_left_off(text, type, count - 1))
        count--;
    if (count)
        add_applied(text, name, type->parameters, count);
    else
        add(text, name);
}

static int rank_in_union(Type *type)
{
    if (type->kind != TYPE_DATA)
        return 3;
    if (!type->concrete || !type->family->complete)
        return 2;
    const Layout *cell = cell_layout(type);
    return cell->only_value ? 0 : cell->in_place && cell->first_reference < 0 ? 1 : 2;
}

/* Julia's modules in the order of their names: Base, Core, Main. */
static int rank_of_module(const Family *family)
{
    static const char *const in_base[] = {"AbstractDict", "AbstractSet", "BitArray", "Channel",
                                          "Complex",      "Dict",        "Set",      "StepRange",
                                          "SubArray",     "SubString",   "UnitRange"};
    if (!family->module->library)
        return 2;
    for (size_t i = 0; i < sizeof in_base / sizeof *in_base; i++)
        if (!strcmp(family->name->name, in_base[i]))
            return 0;
    return 1;
}

static int in_printed_order(const void *left, const void *right)
{
    Type *a = *(Type *const *)left, *b = *(Type *const *)right;
    int order = rank_in_union(a) - rank_in_union(b);
    if (!order && a->family && b->family)
        order = rank_of_module(a->family) - rank_of_module(b->family);
    if (!order && a->family && b->family)
        order = strcmp(a->family->name->name, b->family->name->name);
    return order ? order : strcmp(type_text(a)->bytes, type_text(b)->bytes);
}

/* The members that an alias stands for are replaced by it, at the end. */
static void add_union(Text *text, Type *type)
{
    LIST(Value) members = {0};
    Type *named = type_bottom;
    for (uint32_t i = 0; i < text->aliases.count && !type->open; i++) {
        Type *alias = text->aliases.items[i].type;
        if (alias->kind == TYPE_UNION && subtype(named, alias) && subtype(alias, type) &&
            !subtype(type, alias))
            named = alias;
    }
    for (uint32_t i = 0; i < type->count; i++)
        if (named == type_bottom || !subtype(type->parameters[i], named))
            LIST_PUSH(&members, type->parameters[i]);
    if (members.count > 1)
        qsort(members.items, members.count, sizeof *members.items, in_printed_order);
    if (named != type_bottom)
        LIST_PUSH(&members, named);
    add_applied(text, "Union", members.items, members.count);
}

/* Whether the variable is just one parameter of the body, and is either unnamed or can be left off. */
static bool can_imply(const Text *text, const Type *body, const Type *variable)
{
    if (!body->family || body->family == family_tuple)
        return false;
    uint32_t uses = 0, count = alias_of(body) ? 1 : body->count;
    bool at_end = true, implied = false;
    for (uint32_t i = count; i--;) {
        if (body->parameters[i] == variable)
            implied = (at_end && variable->upper == body->family->variables[i]->upper) ||
                      (at_end && variable->upper->open) || variable->name->name[0] == '#';
        uses += type_mentions(body->parameters[i], variable);
        at_end &= is_left_off(text, body, i);
    }
    return implied && uses == 1;
}

static void add_where(Text *text, Type *type)
{
    LIST(Type *) variables = {0}, named = {0};
    for (; type->kind == TYPE_WHERE; type = type->body)
        LIST_PUSH(&variables, type->variable);
    for (uint32_t i = variables.count; i--;) {
        if (!named.count && can_imply(text, type, variables.items[i]))
            LIST_PUSH(&text->implied, variables.items[i]);
        else
            LIST_PUSH(&named, variables.items[i]);
    }
    add_value(text, type);
    add(text, named.count > 1 ? " where {" : named.count ? " where " : "");
    for (uint32_t i = named.count; i--;) {
        add(text, named.items[i]->name->name);
        if (named.items[i]->upper != type_any) {
            add(text, "<:");
            add_value(text, named.items[i]->upper);
        }
        add(text, i ? ", " : named.count > 1 ? "}" : "");
    }
}

/* How the alias would be written to mean the type, or null if it cannot. */
static String *spell_with_alias(const Text *text, Alias alias, Type *type)
{
    if (types_equal(alias.type, type))
        return string_from(alias.name);
    LIST(Type *) variables = {0};
    Type *body = alias.type;
    for (; body->kind == TYPE_WHERE; body = body->body)
        LIST_PUSH(&variables, body->variable);
    if (!variables.count || type->kind != TYPE_DATA || body->family != type->family)
        return NULL;
    Value *values = heap_allocate(variables.count * sizeof *values);
    if (!subtype_match(&type, 1, type_tuple_of(&body, 1), variables.items, variables.count, values))
        return NULL;
    for (uint32_t i = 0; i < variables.count; i++)
        if (!values[i])
            return NULL;
    Text applied = {.aliases = text->aliases};
    add_applied(&applied, alias.name, values, variables.count);
    return string_new(applied.bytes.items, applied.bytes.count);
}

/* Julia uses an alias only if no other one fits. */
static bool add_alias(Text *text, Type *type)
{
    if (!is_type(type) || type->open)
        return false;
    const String *only = NULL;
    for (uint32_t i = 0; i < text->aliases.count; i++) {
        const String *spelling = spell_with_alias(text, text->aliases.items[i], type);
        if (spelling && only)
            return false;
        only = spelling ? spelling : only;
    }
    if (only)
        add(text, only->bytes);
    return only != NULL;
}

static void add_value(Text *text, Value value)
{
    if (add_alias(text, value))
        return;
    Type *type = value;
    if (type_of(value) == type_int64) {
        add(text, string_format("%" PRId64, unbox_int(value))->bytes);
    } else if (!is_type_object(value)) {
        add(text, ((String *)vm_call_base("repr", &value, 1))->bytes);
    } else if (type->kind == TYPE_DATA) {
        add_data_type(text, type);
    } else if (type->kind == TYPE_UNION) {
        add_union(text, type);
    } else if (type->kind == TYPE_WHERE) {
        add_where(text, type);
    } else if (type->kind == TYPE_VARARG) {
        add_applied(text, "Vararg", (Value[]){type->body, type->length}, type->length ? 2 : 1);
    } else if (is_implied(text, type)) {
        add(text, "<:");
        add_value(text, type->upper);
    } else {
        add(text, type->name->name);
    }
}

static String *spell(Text *text, Value type)
{
    add_value(text, type);
    return string_new(text->bytes.items, text->bytes.count);
}

String *type_text(Value type)
{
    return spell(&(Text){0}, type);
}

/* Whether it is a type of the program's with parameters, or a union that has a type of the program's. */
static bool can_have_alias(Type *type)
{
    Type *body = type_unwrap(type);
    for (uint32_t i = 0; i < type_member_count(body); i++) {
        const Family *family = type_unwrap(type_member(body, i))->family;
        if (family && !family->module->library && family->wrapper != type)
            return true;
    }
    return false;
}

String *type_text_with_aliases(Value type)
{
    Text text = {0};
    size_t cursor = 0;
    runtime_lock();
    for (Binding *binding; (binding = table_next(&module_main->bindings, &cursor));) {
        Value value = binding->value;
        if (binding->kind == BINDING_CONSTANT && value && is_type(value) && can_have_alias(value))
            LIST_PUSH(&text.aliases, ((Alias){binding->name->name, value}));
    }
    runtime_unlock();
    return spell(&text, type);
}
