/* The runtime's options, and running code in it. */
#ifndef LAPSE_VM_VM_H
#define LAPSE_VM_VM_H

#include "runtime/vm/code.h"
#include "runtime/vm/error.h"

typedef enum { COMPILE_NO, COMPILE_AUTO, COMPILE_ALL } CompileMode;

typedef struct Compiler Compiler;

typedef struct {
    const char *function, *file;
    uint32_t line;
    bool from_c, inlined, library;
} ResolvedFrame;

/* Turns recorded stacks into frames. The contracts are those of lapse_locations and lapse_lookup. */
typedef struct {
    size_t (*locations)(const lapse_entry *entries, size_t count, uint64_t *locations);
    size_t (*lookup)(uint64_t location, ResolvedFrame *frames, size_t capacity);
} Resolver;

typedef struct {
    CompileMode compile;
    const Compiler *compiler;
    const Resolver *resolver;
    const char *program_file; /* null if there is none */
    char *const *arguments;
    int argument_count;
} VmOptions;

extern VmOptions vm_options;

/* The functions below are for hosted threads, and may raise. */

/* Runs top-level code. */
Value vm_run_code(Code *code);

/* `arguments[0](arguments[1], ...)` */
Value vm_call(Value *arguments, size_t count);
/* `Base.<name>(arguments...)` */
Value vm_call_base(const char *name, const Value *arguments, size_t count);

/* Prints an exception and its backtrace. It does not raise. */
void vm_report(Thrown *thrown);
/* The name of the exception's type, for when Base cannot show it. */
const char *vm_exception_name(const Thrown *thrown);

/* Makes Ctrl-C raise InterruptException on the first thread, in place of ending the process. */
void vm_catch_interrupts(void);

#endif
