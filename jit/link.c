#include "jit/link.h"

#include "jit/arena.h"
#include "jit/tools.h"
#include "runtime/vm/error.h"

#include <stdlib.h>
#include <string.h>

enum { SECTION_LIMIT = 24, SECTION_NAME_BYTES = 32, REMOVALS_BETWEEN_SWEEPS = 256 };

struct Linked {
    LLVMOrcResourceTrackerRef tracker;
    lapse_code code;
    Announcement *announcement;
    Pages *pages;
};

/* ORC links on the calling thread, when a name is first looked up. */
static struct {
    Linked *linked;
    size_t section_count;
    lapse_section sections[SECTION_LIMIT];
    char names[SECTION_LIMIT][SECTION_NAME_BYTES];
} loading;

static LLVMOrcLLJITRef orc;

static uint8_t *allocate_section(Linked *linked, uintptr_t size, unsigned alignment, const char *name,
                                 bool executable)
{
    size_t index = loading.section_count++;
    void *memory = index < SECTION_LIMIT ? arena_allocate(&linked->pages, size, alignment) : NULL;
    if (!memory)
        error_fatal("no room for the section %s of compiled code", name);
    *loading.names[index] = '\0';
    strncat(loading.names[index], name, SECTION_NAME_BYTES - 1);
    loading.sections[index] = (lapse_section){loading.names[index], 0, (uintptr_t)memory, size, executable};
    return memory;
}

static uint8_t *allocate_code(void *linked, uintptr_t size, unsigned alignment, unsigned id, const char *name)
{
    (void)id;
    return allocate_section(linked, size, alignment, name, true);
}

static uint8_t *allocate_data(void *linked, uintptr_t size, unsigned alignment, unsigned id, const char *name,
                              LLVMBool read_only)
{
    (void)id;
    (void)read_only; /* only the linker writes to any: the emitter makes no variables */
    return allocate_section(linked, size, alignment, name, false);
}

/* The linker calls this once it has applied every relocation. */
static LLVMBool finalize_memory(void *linked, char **message)
{
    (void)message;
    if (!arena_seal(((Linked *)linked)->pages))
        error_fatal("the system does not let compiled code run (--compile=no does without it)");
    return false;
}

static void free_memory(void *linked)
{
    arena_free(((Linked *)linked)->pages);
}

static void *current_object(void *unused)
{
    (void)unused;
    return loading.linked;
}

static void on_termination(void *unused)
{
    (void)unused;
}

static LLVMOrcObjectLayerRef create_layer(void *unused, LLVMOrcExecutionSessionRef session,
                                          const char *triple)
{
    (void)unused;
    (void)triple;
    return llvm.OrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks(
        session, NULL, current_object, on_termination, allocate_code, allocate_data, finalize_memory,
        free_memory);
}

static void start_orc(void)
{
    LLVMOrcLLJITBuilderRef builder = llvm.OrcCreateLLJITBuilder();
    llvm.OrcLLJITBuilderSetObjectLinkingLayerCreator(builder, create_layer, NULL);
    llvm_check(llvm.OrcCreateLLJIT(&orc, builder));
    /* For what LLVM calls by itself, such as memset. */
    LLVMOrcDefinitionGeneratorRef process;
    llvm_check(llvm.OrcCreateDynamicLibrarySearchGeneratorForProcess(
        &process, llvm.OrcLLJITGetGlobalPrefix(orc), NULL, NULL));
    llvm.OrcJITDylibAddGenerator(llvm.OrcLLJITGetMainJITDylib(orc), process);
}

/* The linker's callbacks number the sections in its own order, and DWARF needs the file's. */
static void number_sections(LLVMMemoryBufferRef object, size_t count)
{
    char *message = NULL;
    LLVMBinaryRef binary = llvm.CreateBinary(object, NULL, &message);
    if (!binary)
        error_fatal("LLVM cannot read its own object: %s", message);
    LLVMSectionIteratorRef section = llvm.ObjectFileCopySectionIterator(binary);
    for (uint32_t index = 0; !llvm.ObjectFileIsSectionIteratorAtEnd(binary, section); index++) {
        const char *name = llvm.GetSectionName(section);
        for (size_t i = 0; name && i < count; i++)
            if (!strcmp(name, loading.sections[i].name))
                loading.sections[i].index = index;
        llvm.MoveToNextSection(section);
    }
    llvm.DisposeSectionIterator(section);
    llvm.DisposeBinary(binary);
}

Linked *link_object(LLVMMemoryBufferRef object, const char *const *names, void **addresses, size_t count)
{
    if (!orc)
        start_orc();
    Linked *linked = loading.linked = calloc(1, sizeof *linked);
    if (!linked)
        error_fatal("out of memory for compiled code");
    loading.section_count = 0;
    const char *bytes = llvm.GetBufferStart(object);
    size_t size = llvm.GetBufferSize(object);
    linked->tracker = llvm.OrcJITDylibCreateResourceTracker(llvm.OrcLLJITGetMainJITDylib(orc));
    llvm_check(llvm.OrcLLJITAddObjectFileWithRT(orc, linked->tracker,
                                                llvm.CreateMemoryBufferWithMemoryRangeCopy(bytes, size, "")));
    for (size_t i = 0; i < count; i++) {
        LLVMOrcExecutorAddress address;
        llvm_check(llvm.OrcLLJITLookup(orc, &address, names[i]));
        addresses[i] = (void *)(uintptr_t)address;
    }
    number_sections(object, loading.section_count);
    const lapse_object loaded = {bytes, size, loading.sections, loading.section_count};
    lapse_status status = lapse_code_register(&loaded, &linked->code);
    if (status)
        error_fatal("the sampler does not take compiled code: %s", lapse_status_text(status));
    linked->announcement = tools_announce(&loaded, linked->code);
    llvm.DisposeMemoryBuffer(object);
    return linked;
}

void link_remove(Linked *linked)
{
    static unsigned removals;
    tools_withdraw(linked->announcement);
    lapse_code_unregister(linked->code);
    llvm_check(llvm.OrcResourceTrackerRemove(linked->tracker));
    llvm.OrcReleaseResourceTracker(linked->tracker);
    free(linked);
    if (++removals % REMOVALS_BETWEEN_SWEEPS == 0)
        llvm.OrcSymbolStringPoolClearDeadEntries(
            llvm.OrcExecutionSessionGetSymbolStringPool(llvm.OrcLLJITGetExecutionSession(orc)));
}
