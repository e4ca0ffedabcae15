/* The rewriting rules of expansion, and the helpers that they build with. A rule gives syntax that is
 * expanded in its turn. Trees are never changed, so a node may be used twice. */
#ifndef LAPSE_VM_LOWER_REWRITE_H
#define LAPSE_VM_LOWER_REWRITE_H

#include "runtime/vm/intrinsic.h"
#include "runtime/vm/lower/context.h"

/* ---- build.c ---- */

Node *build_constant(Value value);
Node *build_nothing(void);
Node *build_absent(void);
Node *build_name(Symbol *name);
/* A name that no program can spell, and so a parameter of lowering's own. */
Node *build_hidden_name(uint32_t number);
Node *build_global(Module *module, const char *name);
/* Base's meaning of the name, whatever the program has shadowed. */
Node *build_base(const char *name);
/* The binding itself, as the intrinsics that define things take it. */
Node *build_binding(const Context *context, Symbol *name);
/* `Val(number)` */
Node *build_val(int64_t number);
Node *build_intrinsic(IntrinsicId intrinsic, Node *arguments);
Node *build_tuple(const NodeList *elements);
Node *build_call(Node *function, Node *const *arguments, uint32_t count);
Node *build_field(Node *object, Value field);
/* Both must be held. */
Node *build_conversion(Node *type, Node *value);
Node *build_scope(const NodeList *statements, unsigned flags);
Node *build_lambda(const Context *context, Node *parameters, Node *body);

#define CORE(name, ...) build_intrinsic(INTRINSIC_##name, NODE(NODE_INTRINSIC, __VA_ARGS__))
#define CORE_ALONE(name) build_intrinsic(INTRINSIC_##name, node_leaf(NODE_INTRINSIC, NULL))
#define CALL_BASE(name, ...) NODE(NODE_CALL, build_base(name), __VA_ARGS__)

/* Adds a statement that evaluates the expression, and gives a node that reads its value. */
Node *block_hold(NodeList *block, Node *expression);
/* The same for a value that build_replacement can change. */
Node *block_hold_mutable(NodeList *block, Node *expression);
Node *build_replacement(const Node *held, Node *value);
/* The same, but `xs...` holds `xs` and gives a splat of that. */
Node *block_hold_argument(NodeList *block, Node *argument);
Node *block_finish(NodeList *block, Node *last);

bool name_is_placeholder(const Symbol *name);
/* Whether it is `name = value` as an item of a list. */
bool node_is_keyword(const Node *node);
void require_top_level(const Context *context, const Node *node, const char *what);

/* ---- assignments.c ---- */

Node *rewrite_assignment(Context *context, const Node *node);
Node *rewrite_update(Context *context, const Node *node);
Node *rewrite_const(Context *context, const Node *node);
Node *rewrite_declaration(Context *context, const Node *node);
Node *rewrite_let(Context *context, const Node *node);
/* Adds the NODE_NAMEs that an assignment to `target` sets. */
void find_assigned_names(Node *target, NodeList *names);
/* Adds statements that make new local variables of the names in `target`, and assign to them. */
void block_bind(NodeList *block, Node *target, Node *value);

/* ---- calls.c ---- */

/* Null if the call is a plain one already. */
Node *rewrite_call(Context *context, const Node *node);
Node *rewrite_comparison(const Node *node);
/* Null if the chain stays. */
Node *rewrite_chain(const Node *node);
Node *rewrite_tuple(Context *context, const Node *node);

/* ---- broadcasts.c ---- */

/* Whether it is a dotted call, or a run of operators with a dotted one. */
bool node_is_broadcast(const Node *node);
Node *rewrite_broadcast(const Node *node);
/* For `.+` as a value. */
Node *rewrite_dotted_name(const Node *name);
Node *rewrite_dotted_update(Context *context, const Node *node);
/* What `@.` makes of an expression. */
Node *with_dots(const Node *node);

/* ---- arrays.c ---- */

Node *rewrite_index(Context *context, const Node *node);
Node *rewrite_end(Context *context, const Node *node);
Node *rewrite_array(Context *context, const Node *node);
Node *rewrite_generator(Context *context, const Node *node);
/* Gives the collection of a NODE_INDEX, held if the indices need it, and adds those to `indices`. */
Node *index_parts(Context *context, NodeList *block, const Node *node, NodeList *indices);

/* ---- loops.c ---- */

Node *rewrite_for(const Node *node);
Node *rewrite_while(const Node *node);
Node *rewrite_try(const Node *node);
/* Whether a `return`, `break` or `continue` in the node would leave it. */
bool node_escapes(const Node *node, NodeKind exit);

/* ---- functions.c ---- */

Node *rewrite_function(Context *context, const Node *node);
Node *rewrite_lambda(Context *context, const Node *node);

/* ---- types.c ---- */

Node *rewrite_curly(Context *context, const Node *node);
Node *rewrite_where(Context *context, const Node *node);
Node *rewrite_type_declaration(Context *context, const Node *node);
Node *rewrite_new(Context *context, const Node *node);
/* The NODE_NAME in `T` or `T<:Bound`. */
Node *type_variable_name(const Context *context, Node *variable);
/* A scope in which each variable's name holds a new type variable. */
Node *build_with_variables(Context *context, const NodeList *variables, Node *body);
Node *build_variable_tuple(const Context *context, const NodeList *variables);
/* Those of the variables that the types determine, directly or through a bound. */
NodeList variables_used(const Context *context, const NodeList *variables, const NodeList *types);

/* ---- modules.c ---- */

Node *rewrite_import(Context *context, const Node *node);
Node *rewrite_export(Context *context, const Node *node);
/* The module that the first `count` names of the path lead to. */
Module *module_at_path(const Context *context, const Node *path, uint32_t count);

/* ---- macros.c ---- */

Node *rewrite_macro(Context *context, const Node *node);
/* Whether the module has a macro of this name. */
bool macro_exists(const Module *module, const Symbol *name);

#endif
