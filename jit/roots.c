#include "jit/roots.h"

#include "runtime/vm/heap.h"

typedef LIST(LLVMValueRef) Values;

/* Null unless the instruction indexes, by a variable, a pointer from the heap that another block made. */
static LLVMValueRef distant_base(LLVMValueRef instruction)
{
    if (!llvm.IsAGetElementPtrInst(instruction) || llvm.IsConstant(llvm.GetOperand(instruction, 1)))
        return NULL;
    LLVMValueRef base = instruction;
    while (llvm.IsAGetElementPtrInst(base))
        base = llvm.GetOperand(base, 0);
    if (llvm.IsConstant(base) || llvm.IsAAllocaInst(base) ||
        llvm.GetTypeKind(llvm.TypeOf(base)) != LLVMPointerTypeKind)
        return NULL;
    bool is_near = llvm.IsAInstruction(base) &&
                   llvm.GetInstructionParent(base) == llvm.GetInstructionParent(instruction);
    return is_near ? NULL : base;
}

static void add_once(Values *values, LLVMValueRef value)
{
    for (uint32_t i = 0; i < values->count; i++)
        if (values->items[i] == value)
            return;
    LIST_PUSH(values, value);
}

static void pin(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef pointer)
{
    LLVMValueRef first = llvm.GetFirstInstruction(llvm.GetFirstBasicBlock(function));
    llvm.PositionBuilderBefore(builder, first);
    LLVMValueRef copy = llvm.BuildAlloca(builder, llvm.TypeOf(pointer), "");
    LLVMValueRef next = llvm.IsAInstruction(pointer) ? llvm.GetNextInstruction(pointer) : first;
    while (llvm.IsAPHINode(next))
        next = llvm.GetNextInstruction(next);
    llvm.PositionBuilderBefore(builder, next);
    llvm.SetVolatile(llvm.BuildStore(builder, pointer, copy), true);
}

void roots_pin_indexed_pointers(LLVMModuleRef module, LLVMBuilderRef builder)
{
    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function)) {
        Values bases = {0};
        for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
             block = llvm.GetNextBasicBlock(block))
            for (LLVMValueRef each = llvm.GetFirstInstruction(block); each;
                 each = llvm.GetNextInstruction(each))
                if (distant_base(each))
                    add_once(&bases, distant_base(each));
        for (uint32_t i = 0; i < bases.count; i++)
            pin(builder, function, bases.items[i]);
    }
}
