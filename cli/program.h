/* Running hosted code in a runtime that has the JIT, the Profile module and the crash handler. */
#ifndef LAPSE_CLI_PROGRAM_H
#define LAPSE_CLI_PROGRAM_H

#include "runtime/vm/vm.h"

typedef struct Program {
    CompileMode compile;
    const char *file; /* PROGRAM_FILE; may be null */
    char *const *arguments;
    int argument_count;
    /* Runs on the first hosted thread, and may raise. It usually calls program_include_file. */
    void (*body)(const struct Program *program);
    void *data; /* for the body */
} Program;

/* Runs the body, reports an exception that escapes it, and ends the process with vm_exit. */
int program_run(const Program *program);

/* A body: runs the program's file in Main. */
void program_include_file(const Program *program);

/* Runs `body(data)` on a hosted thread, and prints what it raises. Gives null if it returned. */
Thrown *program_try(void (*body)(void *data), void *data);

/* Whether `thrown`, which may be null, came of Ctrl-C. */
bool program_was_interrupted(const Thrown *thrown);

/* The row of an option table for --compile. The command's settings must start with a Program. */
#define PROGRAM_COMPILE_OPTION                                                                               \
    {                                                                                                        \
        "compile", 0, "no|auto|all", "Compile nothing, hot code (the default) or all code",                  \
            program_set_compile_mode                                                                         \
    }
const char *program_set_compile_mode(const char *value, void *program);

#endif
