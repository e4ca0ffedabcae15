/* DWARF: a line and an inlined-at chain for every instruction. */
#include "jit/emit.h"

#include <string.h>

static LLVMMetadataRef file_of(Emitter *emitter, const Source *source)
{
    const char *directory = source->library ? LAPSE_LIBRARY_DIRECTORY : "";
    return llvm.DIBuilderCreateFile(emitter->debug, source->name->name, (size_t)source->name->length,
                                    directory, strlen(directory));
}

static void add_flag(Emitter *emitter, const char *name, unsigned value)
{
    LLVMValueRef number = llvm.ConstInt(llvm.IntTypeInContext(emitter->context, 32), value, false);
    llvm.AddModuleFlag(emitter->module, LLVMModuleFlagBehaviorWarning, name, strlen(name),
                       llvm.ValueAsMetadata(number));
}

void debug_begin(Emitter *emitter)
{
    static const char producer[] = "lapse";
    /* Without the first, LLVM drops all debug data and says nothing. */
    add_flag(emitter, "Debug Info Version", llvm.DebugMetadataVersion());
    add_flag(emitter, "Dwarf Version", 4);
    emitter->debug = llvm.CreateDIBuilder(emitter->module);
    /* A directory here would be joined onto names such as REPL[3]. Line tables alone would leave out the
     * names of functions with nothing inlined. */
    LLVMMetadataRef file = llvm.DIBuilderCreateFile(emitter->debug, producer, sizeof producer - 1, "", 0);
    llvm.DIBuilderCreateCompileUnit(emitter->debug, LLVMDWARFSourceLanguageJulia, file, producer,
                                    sizeof producer - 1, true, "", 0, 0, "", 0, LLVMDWARFEmissionFull, 0,
                                    false, false, "", 0, "", 0);
}

void debug_finish(Emitter *emitter)
{
    llvm.DIBuilderFinalize(emitter->debug);
}

static LLVMMetadataRef new_scope(Emitter *emitter, const Code *code)
{
    LLVMMetadataRef file = file_of(emitter, code->source);
    LLVMMetadataRef type = llvm.DIBuilderCreateSubroutineType(emitter->debug, file, NULL, 0, LLVMDIFlagZero);
    return llvm.DIBuilderCreateFunction(emitter->debug, file, code->name->name, (size_t)code->name->length,
                                        "", 0, file, code->line, type, true, true, code->line, LLVMDIFlagZero,
                                        true);
}

LLVMMetadataRef debug_function_scope(Emitter *emitter, const Code *code, LLVMValueRef function)
{
    LLVMMetadataRef scope = new_scope(emitter, code);
    llvm.SetSubprogram(function, scope);
    return scope;
}

LLVMMetadataRef debug_inlined_scope(Emitter *emitter, const Code *code)
{
    for (uint32_t i = 0; i < emitter->scopes.count; i++)
        if (emitter->scopes.items[i].code == code)
            return emitter->scopes.items[i].scope;
    LIST_PUSH(&emitter->scopes, (KnownScope){code, new_scope(emitter, code)});
    return emitter->scopes.items[emitter->scopes.count - 1].scope;
}

LLVMMetadataRef debug_locate(Emitter *emitter, uint32_t line, LLVMMetadataRef scope,
                             LLVMMetadataRef inlined_at)
{
    LLVMMetadataRef location =
        llvm.DIBuilderCreateDebugLocation(emitter->context, line, 0, scope, inlined_at);
    llvm.SetCurrentDebugLocation2(emitter->builder, location);
    return location;
}
