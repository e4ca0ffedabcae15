/* Starting the runtime and running code in it. */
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

/* Starts the runtime, loads Base, and returns `body(data)`, which runs on the first hosted thread.
 * The functions below are for hosted threads, and may raise. */
int vm_main(const VmOptions *options, int (*body)(void *data), void *data);

/* Runs each statement in turn and gives the last value. `interactive` selects the REPL's scope rule. */
Value vm_run_source(Module *module, Source *source, bool interactive);
/* Runs top-level code. */
Value vm_run_code(Code *code);
/* The module that the embedded file `<name>.jl` defines, loaded on first use; null if there is none. */
Module *vm_library_module(Symbol *name, Module *parent);

/* `arguments[0](arguments[1], ...)` */
Value vm_call(Value *arguments, size_t count);
/* `Base.<name>(arguments...)` */
Value vm_call_base(const char *name, const Value *arguments, size_t count);

/* Prints an exception and its backtrace. It does not raise. */
void vm_report(Thrown *thrown);
/* Flushes the program's streams and C's stdout. Prints the error and gives false if it could not. */
bool vm_flush(void);
/* Ends the process, whatever its other tasks are doing. The status becomes 1 if output cannot be written. */
_Noreturn void vm_exit(int status);

/* Makes Ctrl-C raise InterruptException on the first thread, in place of ending the process. */
void vm_catch_interrupts(void);

#endif
