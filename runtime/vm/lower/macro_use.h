/* What the files of the built-in macros share. macros.c has the table. */
#ifndef LAPSE_VM_LOWER_MACRO_USE_H
#define LAPSE_VM_LOWER_MACRO_USE_H

#include "runtime/vm/lower/rewrite.h"

typedef struct {
    Context *context;
    Module *home; /* whose functions the expansion calls */
    Node *const *arguments;
    uint32_t count;
    Node *last;
} Use;

static inline Node *call_home(const Use *use, const char *function, Node *const *arguments, uint32_t count)
{
    return build_call(build_global(use->home, function), arguments, count);
}

static inline bool node_is_macro(const Node *node, const char *name)
{
    return node->kind == NODE_MACRO && node_is_name(node_last(node->children[0]), name);
}

/* ---- macros_speed.c ---- */

Node *macro_inline(const Use *use);
Node *macro_noinline(const Use *use);
Node *macro_inbounds(const Use *use);
Node *macro_propagate_inbounds(const Use *use);
Node *macro_boundscheck(const Use *use);
Node *macro_simd(const Use *use);
Node *macro_fastmath(const Use *use);
Node *macro_view(const Use *use);
Node *macro_views(const Use *use);
Node *macro_dots(const Use *use);

/* ---- macros_tasks.c ---- */

Node *macro_spawn(const Use *use);
Node *macro_async(const Use *use);
Node *macro_sync(const Use *use);
Node *macro_threads(const Use *use);

/* ---- macros_types.c ---- */

Node *macro_named_tuple(const Use *use);
Node *macro_kwdef(const Use *use);
Node *macro_enum(const Use *use);

#endif
