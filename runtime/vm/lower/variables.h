/* Julia's scope rules, and the choice of which captured variables need a Box.
 *
 * A closure copies a variable if that is certainly assigned when the closure is made, and never
 * afterwards. "Certainly" is judged by regions: each part of the code that may be skipped is one, and
 * an assignment counts until its region ends. */
#ifndef LAPSE_VM_LOWER_VARIABLES_H
#define LAPSE_VM_LOWER_VARIABLES_H

#include "runtime/vm/lower/context.h"

typedef struct {
    Context context;
    Routine *routine;
    Scope *scope;
    Table visible;        /* the innermost variable of each name */
    uint32_t local_count; /* of the local variables in all open scopes */
    uint32_t clock;
    LIST(uint32_t) regions, loops; /* when each that is open began */
    uint32_t outer_loops;          /* how many of those loops are outside the routine */
    Closure *defining;             /* whose methods the hoisted code defines */
} Walk;

/* Declares what the body declares or assigns to. The caller keeps the outer scope for scope_close. */
Scope *scope_open(Walk *walk, const Node *body, bool soft);
void scope_close(Walk *walk, Scope *outer);
/* The same for a routine's outermost scope, which has its parameters. */
Scope *scope_open_routine(Walk *walk);

void region_open(Walk *walk);
void region_close(Walk *walk);

/* Null if the name means a global. */
Variable *variable_find(const Walk *walk, const Symbol *name);
/* Returns whether it is certainly assigned here. */
bool variable_note_read(Walk *walk, Variable *variable, const Node *place);
void variable_note_assignment(Walk *walk, Variable *variable, const Node *place);

#endif
