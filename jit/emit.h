/* Turning an analysed instance into LLVM IR. Values are split into leaves and kept in SSA form from the
 * start, and inlining is done here, so LLVM is left with little to clean up. */
#ifndef LAPSE_JIT_EMIT_H
#define LAPSE_JIT_EMIT_H

#include "jit/infer.h"
#include "jit/llvm.h"
#include "jit/shape.h"

/* A value in compiled code: a constant, a box, leaves in the shape of its type, or several of these.
 * The bottom type means that this point is never reached, or that a slot is undefined. */
typedef struct {
    Type *type;
    Value constant;
    LLVMValueRef box;
    LLVMValueRef *leaves;
    LLVMValueRef defined; /* of a slot that may not be; otherwise null */
} Held;

/* Accesses with different regions do not alias. Each field of a mutable struct has its own too. */
typedef enum {
    REGION_IMMUTABLE,
    REGION_BITS,
    REGION_REFERENCES,
    REGION_GLOBALS,
    REGION_SCRATCH,
    REGION_COUNT
} Region;

typedef struct {
    const Code *code;
    LLVMMetadataRef scope;
} KnownScope;

/* A declaration that stands for an address while the module is optimised, since it can say more. */
typedef struct {
    const void *address;
    LLVMValueRef declaration;
} StandIn;

typedef struct {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMDIBuilderRef debug;
    LLVMTypeRef bit, byte, word, single, real, pointer, none;

    Instance *root;
    LLVMValueRef body;     /* the root's function */
    LLVMValueRef function; /* the one being built */
    LLVMValueRef scratch;  /* its words for passing arguments and results */
    uint32_t scratch_words;
    LIST(StandIn) stand_ins;
    uint32_t instruction_count;
    bool has_loop;
    LIST(Value) roots;
    LIST(KnownScope) scopes;
    LLVMMetadataRef regions[REGION_COUNT];
} Emitter;

/* Where an operation stands. */
typedef struct {
    LLVMMetadataRef location;
    uint32_t depth; /* of inlining */
    bool inbounds, cold;
} Site;

/* An intrinsic and its arguments. */
typedef struct {
    IntrinsicId id;
    const Held *arguments;
    size_t count;
    Fact result;
    bool inbounds;
} Operation;

/* ---- emit_function.c ---- */

/* Fills the module. The instance's boxed entry is named `entry_name`, and its native one `body_name`. */
void emit_module(Emitter *emitter, const char *entry_name, const char *body_name);
/* Makes the slots that a call's arguments give. */
Held *emit_bind(Emitter *emitter, const Instance *instance, const Held *arguments);
Held emit_native_call(Emitter *emitter, Instance *callee, const Held *arguments);

/* ---- emit_body.c ---- */

/* Emits the instance's code, inlined at `site` unless that is the root's, and gives its result. */
Held emit_body(Emitter *emitter, const Instance *instance, Held *slots, LLVMMetadataRef scope, Site site);

/* ---- emit_call.c ---- */

Held emit_step(Emitter *emitter, const Instruction *instruction, const Step *step, const Held *operands,
               Site site);

/* ---- emit_intrinsic.c, and the files for each kind; those give a null type to decline ---- */

Held emit_intrinsic(Emitter *emitter, const Operation *operation);
/* Calls the intrinsic's C function on boxes. */
Held emit_boxed_intrinsic(Emitter *emitter, const Operation *operation);
/* Goes on only if `condition` holds; otherwise the C function raises the error. */
void emit_guard(Emitter *emitter, const Operation *operation, LLVMValueRef condition);
Held emit_number_intrinsic(Emitter *emitter, const Operation *operation);
Held emit_object_intrinsic(Emitter *emitter, const Operation *operation);
Held emit_memory_intrinsic(Emitter *emitter, const Operation *operation);
Held emit_c_call(Emitter *emitter, const Operation *operation);

/* ---- emit_value.c ---- */

Held held_constant(Value value);
Held held_box(Type *type, LLVMValueRef box);
/* `leaves` are in the shape of the type, and are kept. */
Held held_leaves(Type *type, LLVMValueRef *leaves);
Held held_primitive(Type *type, LLVMValueRef leaf);
Held held_nowhere(void);
/* A field of a struct, or a member of a union, that has leaves. */
Held held_part(Held whole, uint32_t index);

LLVMValueRef emit_box(Emitter *emitter, Held value);
/* These assume that the value has the type. */
LLVMValueRef *emit_leaves(Emitter *emitter, Held value, Type *type);
Held emit_narrow(Emitter *emitter, Held value, Type *type);
Held emit_as_known(Emitter *emitter, Held value, Fact fact);
/* The leaf of a value whose type is primitive. */
LLVMValueRef emit_primitive(Emitter *emitter, Held value);
/* A field of an immutable concrete type or of a tuple of known length. Its box may be null. */
Held emit_field(Emitter *emitter, Held value, uint32_t index);
/* `type` is a concrete struct, or a tuple of known length. */
Held emit_struct(Emitter *emitter, Type *type, const Held *fields, size_t count);
/* `type` is what inference knows of the tuple. */
Held emit_tuple(Emitter *emitter, Type *type, const Held *elements, size_t count);

/* ---- emit_test.c ---- */

LLVMValueRef emit_type_of(Emitter *emitter, LLVMValueRef box);
LLVMValueRef emit_isa(Emitter *emitter, Held value, Type *type);
LLVMValueRef emit_identical(Emitter *emitter, Held a, Held b);

/* ---- emit_junction.c: where paths meet ---- */

typedef struct {
    LLVMBasicBlockRef block;
    LLVMMetadataRef location;
    Held *values;
} Arrival;

typedef struct {
    LIST(Arrival) arrivals;
    LLVMBasicBlockRef head; /* these two once it is closed */
    Held *phis;
} Junction;

/* A slot as raw leaves in the shape of `type`, with its `defined` bit if that is asked for. */
Held emit_carried(Emitter *emitter, Held value, Type *type, bool maybe_undefined);
/* Leaves the current block open, to be finished when the junction is closed. */
void junction_arrive(Emitter *emitter, Junction *junction, const Held *values, size_t count);
/* Goes on after all arrivals, with their values merged. A fact with a null type marks a value that is not
 * needed. For a loop's head, `varying` says which values change; otherwise it is null. */
Held *junction_close(Emitter *emitter, Junction *junction, const Fact *facts, const bool *varying,
                     size_t count);
/* Ends the current block with a jump to a junction that is closed already. */
void junction_enter(Emitter *emitter, const Junction *junction, const Held *values, size_t count);
/* The same for one value, where the bottom type means that the path has ended. */
void junction_add(Emitter *emitter, Junction *junction, Held value);
Held junction_result(Emitter *emitter, Junction *junction, Fact fact);

/* ---- emit_memory.c ---- */

void emit_annotation(const Emitter *emitter, LLVMValueRef instruction, const char *name,
                     LLVMMetadataRef node);
LLVMMetadataRef emit_region(Emitter *emitter, Region region);
LLVMMetadataRef emit_field_region(Emitter *emitter, const Type *holder, uint32_t index);
LLVMValueRef emit_offset(Emitter *emitter, LLVMValueRef address, int64_t bytes);
LLVMValueRef emit_load(Emitter *emitter, LLVMTypeRef type, LLVMValueRef address, LLVMMetadataRef region);
LLVMValueRef emit_store(Emitter *emitter, LLVMValueRef value, LLVMValueRef address, LLVMMetadataRef region);
/* A null region is that of array elements. Unless the cell is `assigned`, this raises if it is not. */
Held emit_load_cell(Emitter *emitter, Type *type, LLVMValueRef address, LLVMMetadataRef region,
                    bool assigned);
void emit_store_cell(Emitter *emitter, Type *type, LLVMValueRef address, LLVMMetadataRef region, Held value);
LLVMValueRef emit_cell_is_assigned(Emitter *emitter, Type *type, LLVMValueRef address,
                                   LLVMMetadataRef region);
LLVMValueRef emit_field_address(Emitter *emitter, LLVMValueRef box, Type *type, uint32_t index);
/* Of the cell numbered `index` from 0. */
LLVMValueRef emit_cell_address(Emitter *emitter, LLVMValueRef first, Type *type, LLVMValueRef index);
LLVMValueRef emit_allocation(Emitter *emitter, Type *type);
LLVMValueRef emit_object(Emitter *emitter, Value object);
/* Call once the module is optimised. */
void emit_bind_stand_ins(Emitter *emitter);
void emit_loaded_reference(const Emitter *emitter, LLVMValueRef load, Type *referent, bool assigned);
/* How many bytes can be read from a reference of the type. */
uint64_t readable_bytes(Type *type);
/* The address of scratch word `index`. They are overwritten by any call. */
LLVMValueRef emit_scratch(Emitter *emitter, uint32_t index);
/* Boxes the values into the scratch words. */
LLVMValueRef emit_boxes(Emitter *emitter, const Held *values, size_t count);

/* ---- emit_basics.c ---- */

typedef enum { CALL_ANY, CALL_PURE, CALL_ALLOCATES, CALL_RAISES } CallKind;

LLVMTypeRef emit_leaf_type(const Emitter *emitter, LeafKind kind);
LLVMValueRef emit_word(const Emitter *emitter, uint64_t number);
LLVMValueRef emit_bit(const Emitter *emitter, bool truth);
/* The address is kept alive if it is on the heap. */
LLVMValueRef emit_address(Emitter *emitter, const void *address);
/* Between a leaf and what holds it in a call: a pointer for a pointer, and otherwise a word. */
LLVMValueRef emit_to_word(Emitter *emitter, LLVMValueRef leaf);
LLVMValueRef emit_from_word(Emitter *emitter, LLVMValueRef word, LeafKind kind);
LLVMTypeRef emit_word_type(const Emitter *emitter, LeafKind kind);

LLVMAttributeRef emit_attribute(const Emitter *emitter, const char *name, uint64_t value);
LLVMValueRef emit_call(Emitter *emitter, LLVMValueRef callee, LLVMTypeRef result, LLVMValueRef *arguments,
                       size_t count, CallKind kind);
#define CALL_C(emitter, function, result, kind, ...)                                                         \
    emit_call(emitter, emit_address(emitter, (const void *)(function)), result,                              \
              (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef),   \
              kind)
/* An LLVM intrinsic, overloaded on `type` unless that is null. */
LLVMValueRef emit_llvm_intrinsic(Emitter *emitter, const char *name, LLVMTypeRef type,
                                 LLVMValueRef *arguments, size_t count);

LLVMBasicBlockRef emit_block(Emitter *emitter);
void emit_move_to(Emitter *emitter, LLVMBasicBlockRef block);
/* Goes on where the condition holds, and gives the block for where it does not. */
LLVMBasicBlockRef emit_if(Emitter *emitter, LLVMValueRef condition);
/* Calls `raise(argument)`, or `raise()` for null, unless the condition holds. */
void emit_require(Emitter *emitter, LLVMValueRef condition, void (*raise)(void), const void *argument);
/* 0 or 1 for a constant bit, and otherwise -1. */
int known_bit(LLVMValueRef bit);

/* ---- emit_debug.c ---- */

void debug_begin(Emitter *emitter);
void debug_finish(Emitter *emitter);
/* The scope of a function's own code, and that of inlined code. */
LLVMMetadataRef debug_function_scope(Emitter *emitter, const Code *code, LLVMValueRef function);
LLVMMetadataRef debug_inlined_scope(Emitter *emitter, const Code *code);
/* Gives what is emitted next this place. */
LLVMMetadataRef debug_locate(Emitter *emitter, uint32_t line, LLVMMetadataRef scope,
                             LLVMMetadataRef inlined_at);

#endif
