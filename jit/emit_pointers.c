/* The intrinsics on pointers and strings. */
#include "jit/emit.h"

#include "runtime/vm/intrinsics/memory.h"

static const Held declined = {0};

static Held access_cell(Emitter *emitter, const Operation *operation)
{
    const Held *arguments = operation->arguments;
    const Type *pointer = arguments[0].type;
    if (pointer->family != family_pointer || !is_type(pointer->parameters[0]) ||
        arguments[1].type != type_int64)
        return declined;
    Type *type = pointer->parameters[0];
    LLVMValueRef index = llvm.BuildBinOp(emitter->builder, LLVMSub, emit_primitive(emitter, arguments[1]),
                                         emit_word(emitter, 1), "");
    LLVMValueRef cell = emit_cell_address(emitter, emit_primitive(emitter, arguments[0]), type, index);
    if (operation->id == INTRINSIC_load)
        return emit_load_cell(emitter, type, cell, NULL, false);
    if (operation->id == INTRINSIC_cell_defined)
        return held_primitive(type_bool, emit_cell_is_assigned(emitter, type, cell, NULL));
    emit_store_cell(emitter, type, cell, NULL, arguments[2]);
    return held_constant(value_nothing);
}

static Held allocate(Emitter *emitter, const Operation *operation)
{
    const Held *arguments = operation->arguments;
    if (!operation->result.type->concrete || arguments[1].type != type_int64)
        return declined;
    LLVMValueRef cells =
        CALL_C(emitter, memory_allocate_cells, emitter->pointer, CALL_ANY, emit_box(emitter, arguments[0]),
               emit_primitive(emitter, arguments[1]), emit_box(emitter, arguments[2]));
    llvm.AddCallSiteAttribute(cells, LLVMAttributeReturnIndex, emit_attribute(emitter, "noalias", 0));
    return held_primitive(operation->result.type, cells);
}

static Held offset(Emitter *emitter, const Held *arguments)
{
    if (!type_is_primitive(arguments[0].type) || arguments[1].type != type_int64)
        return declined;
    LLVMValueRef distance = emit_primitive(emitter, arguments[1]);
    return held_primitive(arguments[0].type,
                          llvm.BuildGEP2(emitter->builder, emitter->byte,
                                         emit_primitive(emitter, arguments[0]), &distance, 1, ""));
}

static LLVMValueRef inside(Emitter *emitter, Held object, size_t bytes)
{
    return emit_offset(emitter, emit_box(emitter, object), (int64_t)bytes);
}

/* A task never changes threads, so this is the same throughout a function. */
static void *own_random_state(void)
{
    return current_thread->random_state;
}

Held emit_memory_intrinsic(Emitter *emitter, const Operation *operation)
{
    const Held *arguments = operation->arguments;
    switch (operation->id) {
    case INTRINSIC_load:
    case INTRINSIC_store:
    case INTRINSIC_cell_defined:
        return access_cell(emitter, operation);
    case INTRINSIC_allocate:
        return allocate(emitter, operation);
    case INTRINSIC_offset:
        return offset(emitter, arguments);
    case INTRINSIC_address:
        return held_primitive(type_byte_pointer, inside(emitter, arguments[0], sizeof(Object)));
    case INTRINSIC_string_new:
        return held_box(type_string,
                        CALL_C(emitter, string_new, emitter->pointer, CALL_ANY, emit_address(emitter, NULL),
                               emit_leaves(emitter, arguments[0], type_int64)[0]));
    case INTRINSIC_string_length:
        return emit_load_cell(emitter, type_int64, inside(emitter, arguments[0], offsetof(String, length)),
                              emit_region(emitter, REGION_IMMUTABLE), true);
    case INTRINSIC_string_bytes:
        return held_primitive(type_byte_pointer, inside(emitter, arguments[0], offsetof(String, bytes)));
    case INTRINSIC_checks_bounds:
        return held_constant(box_bool(!operation->inbounds));
    case INTRINSIC_random_state:
        return held_primitive(type_byte_pointer,
                              emit_call(emitter, emit_address(emitter, (const void *)own_random_state),
                                        emitter->pointer, NULL, 0, CALL_PURE));
    default:
        return declined;
    }
}
