/* The operators, and how tightly each binds. */
#ifndef LAPSE_VM_SYNTAX_OPERATOR_H
#define LAPSE_VM_SYNTAX_OPERATOR_H

#include "runtime/vm/value.h"

/* From the loosest. */
typedef enum {
    PRECEDENCE_NONE, /* it is never infix */
    PRECEDENCE_ASSIGNMENT,
    PRECEDENCE_PAIR,
    PRECEDENCE_CONDITIONAL,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_COMPARISON,
    PRECEDENCE_PIPE,
    PRECEDENCE_RANGE,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_SHIFT,
    PRECEDENCE_PREFIX,
    PRECEDENCE_POWER,
    PRECEDENCE_ANNOTATION,
} Precedence;

typedef enum {
    OPERATOR_INFIX,  /* the name of a function */
    OPERATOR_PREFIX, /* the name of a function, which may also come before its one operand */
    OPERATOR_SUBTYPE,
    OPERATOR_SUPERTYPE,
    OPERATOR_COLON,
    /* The rest are syntax, and no values. */
    OPERATOR_ASSIGN,
    OPERATOR_UPDATE,
    OPERATOR_LOGICAL,
    OPERATOR_QUESTION,
    OPERATOR_ANNOTATE,
    OPERATOR_ARROW,
    OPERATOR_SPLAT,
    OPERATOR_DOT,
    OPERATOR_DOLLAR,
    OPERATOR_REFUSED,
} OperatorRole;

typedef struct Operator {
    const char *text;
    Precedence precedence;
    OperatorRole role;
    const char *meaning; /* the function if `text` is not its name; for a refused one, the feature */
    Symbol *name;        /* of the function */
    Symbol *dotted_name;
    size_t length;
    const struct Operator *next; /* the next, no longer than this one, that has the same first byte */
} Operator;

/* The longest operator that the text starts with, or null. `in` and `isa` count. */
const Operator *operator_at(const char *text);
/* The operator that is spelt just so, perhaps after a dot, or null. */
const Operator *operator_named(const Symbol *name);

#endif
