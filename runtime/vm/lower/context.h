/* What the three passes of lowering share. `expand` rewrites the syntax into a few kinds of node,
 * `resolve` decides which variable each name means, and `emit` writes the instructions. */
#ifndef LAPSE_VM_LOWER_CONTEXT_H
#define LAPSE_VM_LOWER_CONTEXT_H

#include "runtime/vm/code.h"
#include "runtime/vm/syntax/node.h"

typedef struct Routine Routine;
typedef struct Variable Variable;
typedef struct Closure Closure;
typedef LIST(Symbol *) NameList;
typedef LIST(Variable *) VariableList;

/* A value that lowering needs more than once, and that no name in the program can reach. */
typedef struct Hold {
    Routine *owner;
    Operand operand;
} Hold;

/* The struct in whose body `new` is written. */
typedef struct {
    Binding *binding;
    uint32_t field_count, variable_count;
} StructBody;

/* Where a piece of syntax stands. */
typedef struct {
    Module *module;
    Source *source;
    bool interactive;
    bool in_scope;     /* of a loop, `let` or `try` */
    size_t *allowance; /* how many more nodes the statement may expand to */
    const Node *place; /* the nearest enclosing node that is in the source */
    Routine *routine;  /* null at the top level */
    Node *return_type; /* null if none is declared */
    const Node *indexing;
    const StructBody *struct_body;
    Node *constructed; /* the `Name{T}` of the enclosing constructor */
} Context;

/* What becomes one Code: a method, a top-level statement, or the definitions of a closure's methods. */
struct Routine {
    Symbol *name;
    uint32_t line;
    Inlining inlining;
    NameList parameters, statics;
    uint32_t self; /* the parameter that is the function */
    Node *body;
    Context context; /* around the routine */
    uint32_t anonymous_count;

    /* Set when names are resolved. */
    Routine *parent;
    Closure *closure;    /* what it captures */
    struct Scope *scope; /* starts with the parameters and the static ones */
    Hold *closure_type;  /* where hoisted code expects the type whose methods it defines */
    bool hoisted;        /* it runs when its parent is lowered, so it cannot see the parent's variables */
};

typedef enum {
    VARIABLE_LOCAL,
    VARIABLE_STATIC,    /* of a `where` clause */
    VARIABLE_GLOBAL,    /* declared so */
    VARIABLE_TOP_LEVEL, /* a global that this top-level statement assigns to */
} VariableKind;

/* Times count the events of one walk over a routine and those inside it, in the order of the source. */
struct Variable {
    Symbol *name;
    Routine *owner;
    struct Scope *scope;
    Variable *shadowed;
    VariableKind kind;
    bool is_argument;
    Node *type;        /* as declared, not expanded */
    Node *closed_type; /* resolved, if it mentions no local variable */
    Closure *closure;  /* the local function of this name */
    bool converting;   /* its type is being resolved */
    bool boxed;
    bool read_undefined; /* perhaps */
    bool names_itself;   /* its own methods mention it */
    uint32_t assignments;
    uint32_t declared_at, assigned_at, captured_at;
    uint32_t loop_depth;
    uint32_t region_depth, region; /* in which it is certainly assigned */
    int32_t slot;                  /* in the code being emitted */
};

typedef struct Scope {
    VariableList variables;
    bool top_level, soft;
    bool repeats; /* one activation may enter it again */
} Scope;

/* A local or anonymous function, or a global method defined among local variables. */
struct Closure {
    Symbol *name;
    Variable *variable;
    bool global;
    uint32_t created_at;
    VariableList captures;
    Table captured;
    LIST(Routine *) definitions;
};

/* Both raise ParseError, at the node or else at the context's place. */
_Noreturn void context_fail(const Context *context, const Node *node, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void context_refuse(const Context *context, const Node *node, const char *feature);

/* Gives a tree that `resolve` may change, so the same syntax can be expanded again. */
Node *expand(Context *context, const Node *node);
/* Expands the body of a routine that is inside no other, and resolves the names in it. */
void resolve(Routine *routine);
Code *emit(Routine *routine);
/* All three passes, on one top-level statement. */
Code *lower_statement(const Context *context, Node *statement);

#endif
