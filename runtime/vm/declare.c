#include "runtime/vm/declare.h"

#include "runtime/vm/layout.h"
#include "runtime/vm/subtype.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/world.h"

Family *family_new(Module *module, Symbol *name, Form form, Type **variables, uint32_t variable_count)
{
    static _Atomic uint64_t serials;
    Family *family = HEAP_NEW(Family);
    family->name = name;
    family->module = module;
    family->form = form;
    family->serial = serials++;
    family->variables = variables;
    family->variable_count = variable_count;
    family->wrapper = type_where_all(variables, variable_count,
                                     type_instantiate(family, (const Value *)variables, variable_count));
    return family;
}

static void add_subfamily(Family *parent, Family *family)
{
    runtime_lock();
    uint32_t kept = 0;
    for (uint32_t i = 0; i < parent->subfamilies.count; i++)
        if (weak_get(parent->subfamilies.items[i]))
            parent->subfamilies.items[kept++] = parent->subfamilies.items[i];
    parent->subfamilies.count = kept;
    LIST_PUSH(&parent->subfamilies, weak_new(family));
    world_changed(&parent->dependents);
    runtime_unlock();
}

void family_complete(Family *family, Type *super, Symbol **field_names, Type **field_types,
                     uint32_t field_count)
{
    family->super = super;
    family->field_names = field_names;
    family->field_types = field_types;
    family->field_count = field_count;
    family->complete = true;
    if (super != type_any && super != type_function)
        add_subfamily(super->family, family);
}

/* Compares a part of each declaration, with the two families taken as one. */
static bool parts_agree(Value a, Value b, const Family *fresh, const Family *old)
{
    if (!a || !b || !is_type_object(a) || !is_type_object(b))
        return values_identical(a, b);
    const Type *left = a, *right = b;
    if (left->kind != right->kind || left->count != right->count || left->name != right->name ||
        (left->family == fresh ? old : left->family) != right->family)
        return false;
    for (uint32_t i = 0; i < left->count; i++) {
        bool found = parts_agree(left->parameters[i], right->parameters[i], fresh, old);
        for (uint32_t j = 0; left->kind == TYPE_UNION && !found && j < right->count; j++)
            found = parts_agree(left->parameters[i], right->parameters[j], fresh, old);
        if (!found)
            return false;
    }
    return parts_agree(left->body, right->body, fresh, old) &&
           parts_agree(left->upper, right->upper, fresh, old) &&
           parts_agree(left->length, right->length, fresh, old);
}

bool family_repeats(const Family *fresh, const Family *old)
{
    if (fresh->name != old->name || fresh->module != old->module || fresh->form != old->form ||
        fresh->field_count != old->field_count || fresh->assigned_count != old->assigned_count ||
        !parts_agree(fresh->wrapper, old->wrapper, fresh, old) ||
        !parts_agree(fresh->super, old->super, fresh, old))
        return false;
    for (uint32_t i = 0; i < fresh->field_count; i++)
        if (fresh->field_names[i] != old->field_names[i] ||
            !parts_agree(fresh->field_types[i], old->field_types[i], fresh, old))
            return false;
    return true;
}

Value function_new(Module *module, Symbol *name)
{
    Family *family = family_new(module, name, FORM_STRUCT, NULL, 0);
    family->is_function = true;
    family_complete(family, type_function, NULL, NULL, 0);
    return type_only_value(family->wrapper);
}

Type *closure_type_new(Module *module, Symbol *name, Symbol *const *captured, uint32_t count)
{
    Type **variables = HEAP_ARRAY(Type *, count);
    for (uint32_t i = 0; i < count; i++)
        variables[i] = type_variable_new(captured[i], type_any);
    Family *family = family_new(module, name, FORM_STRUCT, variables, count);
    family->is_closure = true;
    family->assigned_count = count;
    family_complete(family, type_function, heap_copy(captured, count * sizeof(Symbol *)), variables, count);
    return family->wrapper;
}
