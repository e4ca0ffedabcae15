/* The intrinsics on structs, tuples and types. */
#include "jit/emit.h"

#include "runtime/vm/layout.h"

enum { SELECT_LIMIT = 8, BRANCH_LIMIT = 48 };

static const Held declined = {0};

static Type *type_given(Held value)
{
    return fact_as_type((Fact){.constant = value.constant});
}

static Held select_leaves(Emitter *emitter, LLVMValueRef condition, Held a, Held b, Type *type)
{
    const LLVMValueRef *first = emit_leaves(emitter, a, type), *second = emit_leaves(emitter, b, type);
    LLVMValueRef *leaves = HEAP_ARRAY(LLVMValueRef, shape_of(type)->leaf_count);
    for (uint32_t i = 0; i < shape_of(type)->leaf_count; i++) {
        leaves[i] = llvm.BuildSelect(emitter->builder, condition, first[i], second[i], "");
        /* The program asked for no branch, so LLVM must not turn this back into one. */
        if (llvm.IsAInstruction(leaves[i]))
            emit_annotation(emitter, leaves[i], "unpredictable",
                            llvm.MDNodeInContext2(emitter->context, NULL, 0));
    }
    return held_leaves(type, leaves);
}

static Held assert_type(Emitter *emitter, const Operation *operation, Held value, Type *type)
{
    emit_guard(emitter, operation, emit_isa(emitter, value, type));
    return emit_narrow(emitter, value, type);
}

static Held new_struct(Emitter *emitter, const Operation *operation)
{
    Type *type = operation->result.type;
    size_t count = operation->count - 1;
    if (!type->concrete || (type->family->form != FORM_STRUCT && type->family->form != FORM_MUTABLE) ||
        count > type_field_count(type) || count < type->family->assigned_count)
        return declined;
    Held *fields = HEAP_ARRAY(Held, count);
    for (size_t i = 0; i < count; i++)
        fields[i] = assert_type(emitter, operation, operation->arguments[i + 1], type_field(type, i));
    return emit_struct(emitter, type, fields, count);
}

static bool is_uniform(const Type *tuple)
{
    for (uint32_t i = 1; i < tuple->count; i++)
        if (tuple->parameters[i] != tuple->parameters[0])
            return false;
    return true;
}

static LLVMValueRef is_index(Emitter *emitter, LLVMValueRef index, uint32_t number)
{
    return llvm.BuildICmp(emitter->builder, LLVMIntEQ, index, emit_word(emitter, number), "");
}

static Held element_by_branches(Emitter *emitter, Held tuple, LLVMValueRef index, Fact result)
{
    Junction junction = {0};
    for (uint32_t i = 0; i < tuple.type->count; i++) {
        LLVMBasicBlockRef rest =
            i + 1 < tuple.type->count ? emit_if(emitter, is_index(emitter, index, i)) : NULL;
        junction_add(emitter, &junction, emit_field(emitter, tuple, i));
        if (rest)
            emit_move_to(emitter, rest);
    }
    return junction_result(emitter, &junction, result);
}

static Held element_at(Emitter *emitter, const Operation *operation)
{
    Held tuple = operation->arguments[0];
    Type *type = tuple.type;
    bool in_memory = type->concrete && !tuple.leaves && is_uniform(type) &&
                     (!tuple.constant || type->count > SELECT_LIMIT);
    if (!type->count || (!in_memory && type->count > BRANCH_LIMIT))
        return declined;
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef index = llvm.BuildBinOp(builder, LLVMSub, emit_primitive(emitter, operation->arguments[1]),
                                         emit_word(emitter, 1), "");
    emit_guard(emitter, operation,
               llvm.BuildICmp(builder, LLVMIntULT, index, emit_word(emitter, type->count), ""));
    Type *element = type->parameters[0];
    if (in_memory) {
        LLVMValueRef first = emit_field_address(emitter, emit_box(emitter, tuple), type, 0);
        return emit_load_cell(emitter, element, emit_cell_address(emitter, first, element, index),
                              emit_region(emitter, REGION_IMMUTABLE), true);
    }
    if (!is_uniform(type) || type->count > SELECT_LIMIT)
        return element_by_branches(emitter, tuple, index, operation->result);
    Held chosen = emit_field(emitter, tuple, 0);
    for (uint32_t i = 1; i < type->count; i++)
        chosen = select_leaves(emitter, is_index(emitter, index, i), emit_field(emitter, tuple, i), chosen,
                               element);
    return chosen;
}

/* The index of a constant field of an object whose layout is known, or -1. */
static int64_t field_named(const Operation *operation)
{
    Type *type = operation->arguments[0].type;
    return type->concrete || type_is_fixed_tuple(type)
               ? infer_field_index(type, operation->arguments[1].constant)
               : -1;
}

static LLVMValueRef field_address(Emitter *emitter, Held holder, uint32_t index)
{
    return emit_field_address(emitter, emit_box(emitter, holder), holder.type, index);
}

static Held get_field(Emitter *emitter, const Operation *operation)
{
    Held holder = operation->arguments[0];
    int64_t found = field_named(operation);
    const int32_t element = holder.type->concrete && holder.type->family == family_named_tuple
                                ? type_element_index(holder.type, operation->arguments[1].constant)
                                : -1;
    if (element >= 0)
        return emit_field(emitter, emit_field(emitter, holder, 0), (uint32_t)element);
    if (found < 0)
        return type_is_fixed_tuple(holder.type) && operation->arguments[1].type == type_int64
                   ? element_at(emitter, operation)
                   : declined;
    uint32_t index = (uint32_t)found;
    if (holder.type->family->form != FORM_MUTABLE)
        return emit_field(emitter, holder, index);
    return emit_load_cell(emitter, type_field(holder.type, index), field_address(emitter, holder, index),
                          emit_field_region(emitter, holder.type, index),
                          index < holder.type->family->assigned_count);
}

static Held set_field(Emitter *emitter, const Operation *operation)
{
    Held holder = operation->arguments[0];
    int64_t found = field_named(operation);
    if (found < 0 || holder.type->family->form != FORM_MUTABLE)
        return declined;
    uint32_t index = (uint32_t)found;
    Type *type = type_field(holder.type, index);
    Held value = assert_type(emitter, operation, operation->arguments[2], type);
    emit_store_cell(emitter, type, field_address(emitter, holder, index),
                    emit_field_region(emitter, holder.type, index), value);
    return held_constant(value_nothing);
}

static Held field_defined(Emitter *emitter, const Operation *operation)
{
    Held holder = operation->arguments[0];
    int64_t found = field_named(operation);
    if (found < 0)
        return declined;
    uint32_t index = (uint32_t)found;
    if (holder.type->family == family_tuple || index < holder.type->family->assigned_count)
        return held_constant(value_true);
    return held_primitive(type_bool, emit_cell_is_assigned(emitter, type_field(holder.type, index),
                                                           field_address(emitter, holder, index),
                                                           emit_field_region(emitter, holder.type, index)));
}

Held emit_object_intrinsic(Emitter *emitter, const Operation *operation)
{
    const Held *arguments = operation->arguments;
    Type *result = operation->result.type;
    switch (operation->id) {
    case INTRINSIC_select:
        return select_leaves(emitter, emit_leaves(emitter, arguments[0], type_bool)[0], arguments[1],
                             arguments[2], result);
    case INTRINSIC_identical:
        return held_primitive(type_bool, emit_identical(emitter, arguments[0], arguments[1]));
    case INTRINSIC_typeof:
        return held_box(type_data_type, emit_type_of(emitter, emit_box(emitter, arguments[0])));
    case INTRINSIC_isa:
        return type_given(arguments[1])
                   ? held_primitive(type_bool, emit_isa(emitter, arguments[0], arguments[1].constant))
                   : declined;
    case INTRINSIC_typeassert:
        return type_given(arguments[1]) ? assert_type(emitter, operation, arguments[0], arguments[1].constant)
                                        : declined;
    case INTRINSIC_tuple:
        return emit_tuple(emitter, result, arguments, operation->count);
    case INTRINSIC_new:
    case INTRINSIC_closure:
        return new_struct(emitter, operation);
    case INTRINSIC_getfield:
        return get_field(emitter, operation);
    case INTRINSIC_setfield:
        return set_field(emitter, operation);
    case INTRINSIC_field_defined:
        return field_defined(emitter, operation);
    default:
        return declined;
    }
}
