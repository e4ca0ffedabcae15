/* The syntax tree. The parser makes it, and lowering rewrites it into the few kinds that it emits. */
#ifndef LAPSE_VM_SYNTAX_NODE_H
#define LAPSE_VM_SYNTAX_NODE_H

#include "runtime/vm/heap.h"

/* Each comment lists the children. */
typedef enum {
    /* Kinds that last until code is emitted. */
    NODE_CONSTANT, /* has `value` */
    NODE_NAME,     /* has `name` */
    NODE_BLOCK,    /* statements */
    NODE_CALL,     /* function, arguments, and perhaps NODE_KEYWORDS */
    NODE_CHAIN,    /* operand, operator, operand, operator, ...: applied from the left */
    NODE_AND,      /* operands */
    NODE_OR,       /* operands */
    NODE_IF,       /* condition, branch, condition, branch, ..., and perhaps a last branch */
    NODE_ASSIGN,   /* target, value */
    NODE_RETURN,   /* value */
    NODE_BREAK,
    NODE_CONTINUE,

    /* Kinds that only the parser makes. */
    NODE_UPDATE,        /* target, operator, value */
    NODE_COMPARISON,    /* as NODE_CHAIN */
    NODE_STRING,        /* the pieces to join */
    NODE_TUPLE,         /* elements, and perhaps NODE_KEYWORDS */
    NODE_KEYWORDS,      /* what follows the `;` in a list */
    NODE_SPLAT,         /* collection */
    NODE_FIELD,         /* object; has `name` */
    NODE_INDEX,         /* collection, indices */
    NODE_FIRST_INDEX,   /* `begin` in an index */
    NODE_LAST_INDEX,    /* `end` in an index */
    NODE_CURLY,         /* type, parameters */
    NODE_ANNOTATION,    /* value, type; or just the type */
    NODE_UPPER_BOUND,   /* the type in `<:T` */
    NODE_WHERE,         /* body, variables from the outermost */
    NODE_VECTOR,        /* elements */
    NODE_MATRIX,        /* a NODE_VECTOR for each row */
    NODE_COMPREHENSION, /* NODE_GENERATOR */
    NODE_TYPED_ARRAY,   /* element type, NODE_MATRIX or NODE_COMPREHENSION */
    NODE_GENERATOR,     /* element, a NODE_RANGES for each `for` */
    NODE_RANGES,        /* a NODE_ASSIGN for each variable, and perhaps a NODE_FILTER */
    NODE_FILTER,        /* condition */
    NODE_FOR,           /* NODE_RANGES, body */
    NODE_WHILE,         /* condition, body */
    NODE_LET,           /* NODE_BLOCK of bindings, body */
    NODE_TRY,           /* body, variable, `catch`, `else` and `finally` parts; any may be NODE_ABSENT */
    NODE_FUNCTION,      /* signature, and a body unless it is `function f end` */
    NODE_LAMBDA,        /* parameters, body */
    NODE_STRUCT,        /* head, body */
    NODE_ABSTRACT,      /* head */
    NODE_CONST,         /* assignment */
    NODE_GLOBAL,        /* declaration */
    NODE_LOCAL,         /* declaration */
    NODE_USING,         /* NODE_PATH, and the NODE_NAMEs after its colon */
    NODE_IMPORT,        /* the same */
    NODE_PATH,          /* names */
    NODE_EXPORT,        /* names */
    NODE_MODULE,        /* name, body */
    NODE_DOTTED,        /* the function of `f.(x)`. A dotted operator is a name that starts with its dot */
    NODE_ESCAPED,       /* the value of a `$` in a macro's argument */
    NODE_MACRO,         /* NODE_PATH that ends in the macro's name, arguments */
    NODE_DEFERRED,      /* the body of a library function, not yet parsed */
    NODE_ABSENT,

    /* Kinds that only lowering makes. */
    NODE_BINDING,        /* reads the global `binding` */
    NODE_VARIABLE,       /* reads the local `variable` */
    NODE_INTRINSIC,      /* arguments; has `intrinsic` */
    NODE_APPLY,          /* function, tuples of arguments */
    NODE_NOT,            /* condition */
    NODE_HOLD,           /* value, which `hold` keeps until the enclosing block ends */
    NODE_HELD,           /* reads `hold` */
    NODE_REPLACE_HELD,   /* new value for `hold` */
    NODE_SCOPE,          /* body; has `scope` once names are resolved */
    NODE_DECLARE_LOCAL,  /* has `name` */
    NODE_DECLARE_GLOBAL, /* has `name` */
    NODE_DECLARE_TYPE,   /* NODE_NAME, type */
    NODE_LOOP,           /* condition, body, what runs after each pass */
    NODE_CATCH,          /* body, handler, what runs if nothing was raised or NODE_ABSENT */
    NODE_FINALLY,        /* body, clean-up */
    NODE_INBOUNDS,       /* expression */
    NODE_INDEXING,       /* index, collection, dimension or NODE_ABSENT: gives `end` its meaning */
    NODE_STRUCT_BODY,    /* constructors, in which `new` makes the struct that `value` describes */
    NODE_DEFINE,         /* NODE_NAME or a named NODE_ABSENT, code that adds methods to the type in `hold` */
    NODE_CLOSURE,        /* makes a value of `closure` */
    NODE_METHOD,         /* gives the Definition of `routine` */
} NodeKind;

typedef enum {
    NODE_STARTS_LINE = 1 << 0, /* a statement, whose instructions are charged to its first line */
    NODE_PARENTHESIZED = 1 << 1,
    NODE_OPERATOR = 1 << 2,        /* a call, conditional or function written with an operator */
    NODE_LISTED = 1 << 3,          /* an item of a list, where `a = b` is no assignment */
    NODE_USES_END = 1 << 4,        /* a NODE_INDEX with `begin` or `end` in it */
    NODE_MUTABLE = 1 << 5,         /* of a struct, or of a hold that is replaced */
    NODE_INLINE = 1 << 6,          /* of a function */
    NODE_NOINLINE = 1 << 7,        /* of a function */
    NODE_SOFT = 1 << 8,            /* a scope in which the REPL assigns to existing globals */
    NODE_INNER_LOOP = 1 << 9,      /* `break` leaves the loop around this one too */
    NODE_ASSIGNS = 1 << 10,        /* it may assign to a local variable */
    NODE_ALWAYS_DEFINED = 1 << 11, /* a read of a variable that is assigned on every path to it */
    NODE_JOINS = 1 << 12,          /* a `+` or `*` after the same: Julia makes one call of them */
    NODE_OUTER = 1 << 13,          /* a range, or its name, whose variable is a local around the loop */
    NODE_VIEWS = 1 << 14,          /* a NODE_INDEX inside `@views` */
    NODE_PROPAGATES = 1 << 15, /* of a function: it is inlined, and its caller's `@inbounds` holds in it */
} NodeFlag;

typedef struct Node {
    uint16_t kind, flags;
    uint32_t count;
    uint32_t line, offset; /* of its first token; the line is 0 if it is not in the source */
    union {
        Value value;
        Symbol *name;
        uintptr_t intrinsic;
        struct Binding *binding;
        struct Variable *variable;
        struct Hold *hold;
        struct Scope *scope;
        struct Closure *closure;
        struct Routine *routine;
    };
    struct Node *children[];
} Node;

typedef LIST(Node *) NodeList;

/* With null `children` the caller fills them in. */
Node *node_new(NodeKind kind, Node *const *children, uint32_t count) __attribute__((returns_nonnull));
Node *node_leaf(NodeKind kind, void *value) __attribute__((returns_nonnull));
/* Shares the children. */
Node *node_copy(const Node *node) __attribute__((returns_nonnull));

/* The children end at the first null. */
Node *node_of(NodeKind kind, Node *const *children) __attribute__((returns_nonnull));
#define NODE(kind, ...) node_of(kind, (Node *[]){__VA_ARGS__, NULL})

void nodes_push(NodeList *list, Node *node);
void nodes_append(NodeList *list, Node *const *nodes, uint32_t count);

static inline Node *node_from_list(NodeKind kind, const NodeList *list)
{
    return node_new(kind, list->items, list->count);
}

static inline Node *node_last(const Node *node)
{
    return node->children[node->count - 1];
}

static inline Node *node_flagged(Node *node, unsigned flags)
{
    node->flags |= flags;
    return node;
}

/* Gives `node` the position of `place`. */
static inline Node *node_at(const Node *place, Node *node)
{
    node->line = place->line;
    node->offset = place->offset;
    return node;
}

bool node_is_name(const Node *node, const char *name);
bool node_is_dotted_name(const Node *node);
bool node_is_constant(const Node *node, const Type *type);
/* Whether it is `left operator right`. */
bool node_is_infix(const Node *node, const char *operator_name);
/* Whether an assignment to it defines a method. */
bool node_is_signature(const Node *node);
/* Whether any child is of the kind. */
bool node_has_child(const Node *node, NodeKind kind);
/* Whether the name occurs anywhere in the tree. */
bool node_mentions(const Node *node, const Symbol *name);

#endif
