/* Loads, stores and allocation, with what LLVM must know in order to move them. */
#include "jit/emit.h"

#include "runtime/vm/layout.h"
#include "runtime/vm/os/os.h"

#include <stdio.h>
#include <string.h>

/* AllocFnKind::Alloc | AllocFnKind::Zeroed, from llvm/IR/Attributes.h. */
enum { ALLOCATES_ZEROED = 1 | 16 };

static LLVMMetadataRef text_node(const Emitter *emitter, const char *text)
{
    return llvm.MDStringInContext2(emitter->context, text, strlen(text));
}

static LLVMMetadataRef named_region(const Emitter *emitter, const char *name)
{
    LLVMContextRef context = emitter->context;
    LLVMMetadataRef zero = llvm.ValueAsMetadata(emit_word(emitter, 0));
    LLVMMetadataRef root =
        llvm.MDNodeInContext2(context, (LLVMMetadataRef[]){text_node(emitter, "lapse")}, 1);
    LLVMMetadataRef type =
        llvm.MDNodeInContext2(context, (LLVMMetadataRef[]){text_node(emitter, name), root, zero}, 3);
    return llvm.MDNodeInContext2(context, (LLVMMetadataRef[]){type, type, zero}, 3);
}

LLVMMetadataRef emit_region(Emitter *emitter, Region region)
{
    static const char *const names[] = {"immutable", "bits", "references", "globals", "scratch"};
    if (!emitter->regions[region])
        emitter->regions[region] = named_region(emitter, names[region]);
    return emitter->regions[region];
}

LLVMMetadataRef emit_field_region(Emitter *emitter, const Type *holder, uint32_t index)
{
    if (holder->family->form != FORM_MUTABLE)
        return emit_region(emitter, REGION_IMMUTABLE);
    char name[48];
    snprintf(name, sizeof name, "%llx.%u", (unsigned long long)holder->hash, index);
    return named_region(emitter, name);
}

void emit_annotation(const Emitter *emitter, LLVMValueRef instruction, const char *name, LLVMMetadataRef node)
{
    llvm.SetMetadata(instruction, llvm.GetMDKindIDInContext(emitter->context, name, (unsigned)strlen(name)),
                     llvm.MetadataAsValue(emitter->context, node));
}

static void annotate_number(const Emitter *emitter, LLVMValueRef instruction, const char *name,
                            uint64_t number)
{
    LLVMMetadataRef value = llvm.ValueAsMetadata(emit_word(emitter, number));
    emit_annotation(emitter, instruction, name, llvm.MDNodeInContext2(emitter->context, &value, 1));
}

LLVMValueRef emit_offset(Emitter *emitter, LLVMValueRef address, int64_t bytes)
{
    LLVMValueRef distance = emit_word(emitter, (uint64_t)bytes);
    return bytes ? llvm.BuildInBoundsGEP2(emitter->builder, emitter->byte, address, &distance, 1, "")
                 : address;
}

LLVMValueRef emit_load(Emitter *emitter, LLVMTypeRef type, LLVMValueRef address, LLVMMetadataRef region)
{
    LLVMValueRef load = llvm.BuildLoad2(emitter->builder, type, address, "");
    emit_annotation(emitter, load, "tbaa", region);
    return load;
}

LLVMValueRef emit_store(Emitter *emitter, LLVMValueRef value, LLVMValueRef address, LLVMMetadataRef region)
{
    LLVMValueRef store = llvm.BuildStore(emitter->builder, value, address);
    emit_annotation(emitter, store, "tbaa", region);
    return store;
}

uint64_t readable_bytes(Type *type)
{
    if (type == type_string || type == type_symbol)
        return sizeof(String);
    return sizeof(Object) + (type->concrete ? layout_of(type)->size : 0);
}

void emit_loaded_reference(const Emitter *emitter, LLVMValueRef load, Type *referent, bool assigned)
{
    annotate_number(emitter, load, assigned ? "dereferenceable" : "dereferenceable_or_null",
                    readable_bytes(referent));
    annotate_number(emitter, load, "align", sizeof(Object));
}

/* Array elements that are numbers never alias those that are references. */
static LLVMMetadataRef region_of_leaf(Emitter *emitter, LLVMMetadataRef region, LeafKind kind)
{
    return region ? region : emit_region(emitter, kind == LEAF_REFERENCE ? REGION_REFERENCES : REGION_BITS);
}

static LLVMValueRef load_leaf(Emitter *emitter, const Leaf *leaf, LLVMValueRef cell, LLVMMetadataRef region,
                              bool assigned)
{
    LLVMTypeRef type = leaf->kind == LEAF_BOOL ? emitter->byte : emit_leaf_type(emitter, leaf->kind);
    LLVMValueRef load = emit_load(emitter, type, emit_offset(emitter, cell, leaf->offset),
                                  region_of_leaf(emitter, region, leaf->kind));
    if (leaf->referent) {
        emit_loaded_reference(emitter, load, leaf->referent, assigned);
    } else if (!region) {
        /* The library reads words from the middle of strings. */
        llvm.SetAlignment(load, 1);
    }
    return leaf->kind == LEAF_BOOL ? llvm.BuildTrunc(emitter->builder, load, emitter->bit, "") : load;
}

LLVMValueRef emit_cell_is_assigned(Emitter *emitter, Type *type, LLVMValueRef address, LLVMMetadataRef region)
{
    int32_t offset = cell_layout(type)->first_reference;
    if (offset < 0)
        return emit_bit(emitter, true);
    const Leaf first = {LEAF_REFERENCE, (uint32_t)offset, NULL};
    return llvm.BuildIsNotNull(emitter->builder, load_leaf(emitter, &first, address, region, false), "");
}

Held emit_load_cell(Emitter *emitter, Type *type, LLVMValueRef address, LLVMMetadataRef region, bool assigned)
{
    if (!cell_layout(type)->in_place) {
        LLVMValueRef box = load_leaf(emitter, &(Leaf){LEAF_REFERENCE, 0, type}, address, region, assigned);
        if (!assigned)
            emit_require(emitter, llvm.BuildIsNotNull(emitter->builder, box, ""),
                         error_raise_undefined_reference, NULL);
        return held_box(type, box);
    }
    if (!assigned)
        emit_require(emitter, emit_cell_is_assigned(emitter, type, address, region),
                     error_raise_undefined_reference, NULL);
    const Shape *shape = shape_of(type);
    LLVMValueRef *leaves = HEAP_ARRAY(LLVMValueRef, shape->leaf_count);
    for (uint32_t i = 0; i < shape->leaf_count; i++)
        leaves[i] = load_leaf(emitter, &shape->leaves[i], address, region, true);
    return held_leaves(type, leaves);
}

/* A thread that finds a reference, even in a race, must find the object whole. Ordered stores hinder the
 * optimiser, so they are only for a CPU that needs them. */
static void store_leaf(Emitter *emitter, const Leaf *leaf, LLVMValueRef value, LLVMValueRef cell,
                       LLVMMetadataRef region)
{
    LLVMValueRef bits =
        leaf->kind == LEAF_BOOL ? llvm.BuildZExt(emitter->builder, value, emitter->byte, "") : value;
    LLVMValueRef store = emit_store(emitter, bits, emit_offset(emitter, cell, leaf->offset),
                                    region_of_leaf(emitter, region, leaf->kind));
    if (leaf->kind != LEAF_REFERENCE && !region)
        llvm.SetAlignment(store, 1);
    if (leaf->kind == LEAF_REFERENCE && !cpu_orders_stores &&
        region != emit_region(emitter, REGION_IMMUTABLE))
        llvm.SetOrdering(store, LLVMAtomicOrderingRelease);
}

void emit_store_cell(Emitter *emitter, Type *type, LLVMValueRef address, LLVMMetadataRef region, Held value)
{
    if (!cell_layout(type)->in_place) {
        store_leaf(emitter, &(Leaf){LEAF_REFERENCE, 0, type}, emit_box(emitter, value), address, region);
        return;
    }
    const Shape *shape = shape_of(type);
    const LLVMValueRef *leaves = emit_leaves(emitter, value, type);
    for (uint32_t i = 0; i < shape->leaf_count; i++)
        store_leaf(emitter, &shape->leaves[i], leaves[i], address, region);
}

LLVMValueRef emit_field_address(Emitter *emitter, LLVMValueRef box, Type *type, uint32_t index)
{
    return emit_offset(emitter, box, (int64_t)(sizeof(Object) + layout_of(type)->fields[index].offset));
}

LLVMValueRef emit_cell_address(Emitter *emitter, LLVMValueRef first, Type *type, LLVMValueRef index)
{
    LLVMTypeRef cell = llvm.ArrayType(emitter->byte, cell_layout(type)->size);
    return llvm.BuildInBoundsGEP2(emitter->builder, cell, first, &index, 1, "");
}

static LLVMValueRef stand_in_for(const Emitter *emitter, const void *address)
{
    for (uint32_t i = 0; i < emitter->stand_ins.count; i++)
        if (emitter->stand_ins.items[i].address == address)
            return emitter->stand_ins.items[i].declaration;
    return NULL;
}

/* LLVM removes an object from an allocator if it never leaves the function. LLVM 19 crashes on an
 * allocator that is called by its address. */
static LLVMValueRef small_allocator(Emitter *emitter)
{
    LLVMValueRef allocator = stand_in_for(emitter, (const void *)heap_new_small);
    if (!allocator) {
        LLVMTypeRef type =
            llvm.FunctionType(emitter->pointer, (LLVMTypeRef[]){emitter->pointer, emitter->word}, 2, false);
        allocator = llvm.AddFunction(emitter->module, "lapse.allocate", type);
        llvm.AddAttributeAtIndex(allocator, LLVMAttributeFunctionIndex,
                                 emit_attribute(emitter, "allockind", ALLOCATES_ZEROED));
        LIST_PUSH(&emitter->stand_ins, (StandIn){(const void *)heap_new_small, allocator});
    }
    return allocator;
}

/* LLVM may load from a global ahead of time, out of a loop, but not from a bare address. */
LLVMValueRef emit_object(Emitter *emitter, Value object)
{
    if (type_of(object)->family->form != FORM_MUTABLE)
        return emit_address(emitter, object);
    LLVMValueRef global = stand_in_for(emitter, object);
    if (!global) {
        global = llvm.AddGlobal(emitter->module,
                                llvm.ArrayType(emitter->byte, (unsigned)readable_bytes(type_of(object))),
                                "object");
        llvm.SetAlignment(global, sizeof(Object));
        LIST_PUSH(&emitter->stand_ins, (StandIn){object, global});
    }
    return global;
}

void emit_bind_stand_ins(Emitter *emitter)
{
    for (uint32_t i = 0; i < emitter->stand_ins.count; i++) {
        const StandIn *each = &emitter->stand_ins.items[i];
        llvm.ReplaceAllUsesWith(each->declaration, emit_address(emitter, each->address));
    }
}

/* LLVM takes the memory for zeroed, so the header is stored here as well. */
LLVMValueRef emit_allocation(Emitter *emitter, Type *type)
{
    uint64_t size = (readable_bytes(type) + HEAP_GRANULE - 1) / HEAP_GRANULE * HEAP_GRANULE;
    LLVMValueRef header = emit_address(emitter, type), bytes = emit_word(emitter, size);
    LLVMValueRef object = size <= HEAP_SMALL_LIMIT
                              ? emit_call(emitter, small_allocator(emitter), emitter->pointer,
                                          (LLVMValueRef[]){header, bytes}, 2, CALL_ALLOCATES)
                              : CALL_C(emitter, heap_new_object, emitter->pointer, CALL_ALLOCATES, header,
                                       bytes, emit_word(emitter, true));
    llvm.AddCallSiteAttribute(object, LLVMAttributeReturnIndex, emit_attribute(emitter, "noalias", 0));
    llvm.AddCallSiteAttribute(object, LLVMAttributeReturnIndex,
                              emit_attribute(emitter, "dereferenceable", size));
    llvm.AddCallSiteAttribute(object, LLVMAttributeReturnIndex,
                              emit_attribute(emitter, "align", HEAP_GRANULE));
    emit_store(emitter, header, object, emit_region(emitter, REGION_IMMUTABLE));
    return object;
}

LLVMValueRef emit_scratch(Emitter *emitter, uint32_t index)
{
    if (index >= emitter->scratch_words)
        emitter->scratch_words = index + 1;
    return emit_offset(emitter, emitter->scratch, (int64_t)(index * sizeof(uint64_t)));
}

LLVMValueRef emit_boxes(Emitter *emitter, const Held *values, size_t count)
{
    LLVMValueRef *boxes = HEAP_ARRAY(LLVMValueRef, count);
    for (size_t i = 0; i < count; i++)
        boxes[i] = emit_box(emitter, values[i]);
    for (uint32_t i = 0; i < count; i++)
        emit_store(emitter, boxes[i], emit_scratch(emitter, i), emit_region(emitter, REGION_SCRATCH));
    return emitter->scratch;
}
