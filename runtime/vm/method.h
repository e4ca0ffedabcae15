/* Methods, and the choice among them. Everything here needs the runtime lock. */
#ifndef LAPSE_VM_METHOD_H
#define LAPSE_VM_METHOD_H

#include "runtime/vm/code.h"
#include "runtime/vm/world.h"

typedef struct Method {
    Definition *definition;
    Type *parameters; /* a tuple type, in terms of the variables */
    Type **variables;
    uint32_t variable_count;
    Type *signature; /* the same under its `where`s */
    bool variadic;
    uint64_t first_world, last_world;
} Method;

struct MethodTable {
    LIST(Method *) methods;
    Dependents *instances; /* whose choice of method looked in this table */
};

typedef enum {
    CHOICE_FOUND,
    CHOICE_NONE,
    CHOICE_AMBIGUOUS,
    CHOICE_UNDECIDED, /* the types are abstract, and it depends on the values */
} ChoiceKind;

typedef struct {
    ChoiceKind kind;
    Method *method;
    Value *statics;  /* the values of its variables */
    Type **narrowed; /* if it is undecided only whether one method applies: the types for which that does */
} Choice;

/* The function whose methods implement calls with keywords: keyword_call(keywords, f, arguments...). */
extern Value value_keyword_call;

void method_define(Definition *definition, Type **variables, uint32_t variable_count, Type *parameters);

/* The most specific method in the calling thread's world. A later method that could change the choice
 * retires `watcher`. */
Choice method_choose(Type *const *types, size_t count, Instance *watcher);

bool method_more_specific(const Method *a, const Method *b);

#endif
