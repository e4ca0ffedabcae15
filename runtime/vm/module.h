/* Modules and their global variables. */
#ifndef LAPSE_VM_MODULE_H
#define LAPSE_VM_MODULE_H

#include "runtime/vm/type.h"

typedef enum {
    BINDING_UNDECLARED,
    BINDING_VARIABLE,
    BINDING_CONSTANT,
    BINDING_IMPLICIT, /* a constant exported by a module in use; the module's own definition replaces it */
    BINDING_USED,     /* `using M: name` */
    BINDING_IMPORTED, /* `import M: name`, to which methods may be added */
} BindingKind;

typedef struct Binding {
    Object header;
    Value _Atomic value; /* null while undefined */
    Symbol *name;
    Module *module;
    BindingKind kind;
    bool exported;
    bool is_resolving;        /* modules may use each other */
    struct Binding *variable; /* another module's, if that is what the name means. `value` is then null */
    Type *declared_type;      /* null for any */
    struct PastConstant *_Atomic past; /* what threads in earlier worlds see, latest first */
    Dependents *dependents;            /* code that took the value for a constant */
} Binding;

struct Module {
    Object header;
    Symbol *name;
    Module *parent;
    bool library;
    Table bindings;
    LIST(Module *) used;
};

extern Module *module_main, *module_base;

Module *module_new(Symbol *name, Module *parent, bool library);
/* Makes an undeclared binding if there is none. */
Binding *module_binding(Module *module, Symbol *name);
/* The value of a name in Base, or null. */
Value base_value(const char *name);

void module_use(Module *module, Module *other);
void module_import(Module *module, Module *from, Symbol *name, BindingKind kind);

/* Looks in the modules in use too. Null if the name is undefined. */
Value binding_resolve(Binding *binding);
/* The same, but raises UndefVarError. */
Value binding_get(Binding *binding);
_Noreturn void binding_raise_undefined(Binding *binding);
/* The value if it is a constant, and otherwise null. */
Value binding_constant(Binding *binding);
/* Converts to the declared type. */
void binding_set(Binding *binding, Value value);
void binding_set_constant(Binding *binding, Value value);
/* `type` may be null. */
void binding_declare(Binding *binding, Type *type);
/* The function or type to which `name(...) = ...` adds a method; a new function if there is none. */
Value binding_function(Binding *binding);

#endif
