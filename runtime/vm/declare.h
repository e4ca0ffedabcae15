/* Declaring new types: structs, abstract types, functions and closures. */
#ifndef LAPSE_VM_DECLARE_H
#define LAPSE_VM_DECLARE_H

#include "runtime/vm/type.h"

/* A family whose `wrapper` can be used in its own supertype and field types, which come later.
 * The arrays are kept. */
Family *family_new(Module *module, Symbol *name, Form form, Type **variables, uint32_t variable_count);
void family_complete(Family *family, Type *super, Symbol **field_names, Type **field_types,
                     uint32_t field_count);
/* Whether `fresh` only repeats the declaration of `old`. */
bool family_repeats(const Family *fresh, const Family *old);

/* A generic function without methods. */
Value function_new(Module *module, Symbol *name);

/* The type of a local function, with one field and one type parameter for each captured variable.
 * `Core.closure` makes its values, and the result is the first element of its methods' signatures. */
Type *closure_type_new(Module *module, Symbol *name, Symbol *const *captured, uint32_t count);

/* Creates the built-in types and binds them in Base. */
void builtin_types_start(void);

#endif
