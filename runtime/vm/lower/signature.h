/* The head of a function, taken apart. */
#ifndef LAPSE_VM_LOWER_SIGNATURE_H
#define LAPSE_VM_LOWER_SIGNATURE_H

#include "runtime/vm/lower/context.h"

typedef struct {
    Node *name;     /* a hidden one if none was written */
    Node *pattern;  /* the tuple that takes it apart, or null */
    Node *type;     /* or null */
    Node *fallback; /* the default value, or null */
    bool gathers;   /* it takes the remaining arguments */
    bool written_as_vararg;
} Parameter;

typedef LIST(Parameter) ParameterList;

typedef struct {
    Node *callee; /* null for an anonymous function */
    ParameterList positional, keywords;
    uint32_t required;    /* of the positional ones */
    Node *other_keywords; /* the name in `; rest...`, or null */
    NodeList variables;   /* of the `where` clauses, from the outermost */
    Node *return_type;    /* or null */
} Signature;

/* Takes the first child of a NODE_FUNCTION or a NODE_LAMBDA. */
Signature signature_read(const Context *context, const Node *function);

/* The body, after statements that bind the keywords: from `given`, or from their defaults if that is
 * null. `call` has the function and the positional arguments, for an error message. */
Node *keywords_bind(const Context *context, const Signature *signature, Node *given, const NodeList *call,
                    Node *body);

#endif
