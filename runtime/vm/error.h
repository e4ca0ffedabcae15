/* Exceptions. Raising one unwinds with longjmp, so C code must hold no lock and no memory from
 * malloc across a call that may raise. The runtime lock is the exception: a handler releases it. */
#ifndef LAPSE_VM_ERROR_H
#define LAPSE_VM_ERROR_H

#include "runtime/api/lapse.h"
#include "runtime/vm/value.h"

#include <setjmp.h>

/* The hosted type Thrown: an exception and where it was raised. */
typedef struct {
    Object header;
    Value exception;
    lapse_entry *entries;
    int64_t entry_count;
} Thrown;

/* Lives on the stack of the activation that catches. */
typedef struct Handler {
    jmp_buf resume;
    struct Handler *outer;
    lapse_frame *frame;
    uint32_t activity;
    uint32_t lock_depth;
    struct WorldPin *pins;
} Handler;

/* Follow with `_setjmp(handler->resume)`. Raising pops the handler before it resumes there. */
void handler_enter(Handler *handler);
void handler_leave(void);

/* Runs `body(data)`. Gives null if it returned, and otherwise what it raised. */
Thrown *error_catch(void (*body)(void *data), void *data);

_Noreturn void error_raise(Value exception);
/* Keeps the backtrace. */
_Noreturn void error_reraise(Thrown *thrown);
/* Raises `Base.<type_name>(arguments...)`. */
_Noreturn void error_raise_new(const char *type_name, const Value *arguments, size_t count);
/* The same with one argument, a message. */
_Noreturn void error_raise_message(const char *type_name, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
_Noreturn void error_raise_type(const char *context, Value expected, Value got);
_Noreturn void error_raise_undefined(Symbol *name);
_Noreturn void error_raise_divide(void);
_Noreturn void error_raise_undefined_reference(void);
_Noreturn void error_raise_stack_overflow(void);
_Noreturn void error_raise_out_of_memory(void);
/* `signal_context` is that of the interrupted code, or null for the caller's own. */
_Noreturn void error_raise_interrupt(const void *signal_context);

/* The calling thread's stack, with `nothing` for the exception. */
Thrown *error_backtrace(void);

/* Called once Base has defined the exception types. */
void errors_start(void);

/* For faults of our own. */
_Noreturn void error_fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
