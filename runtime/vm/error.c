#include "runtime/vm/error.h"

#include "runtime/vm/layout.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/vm.h"
#include "runtime/vm/world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

/* Deeper stacks keep both ends. */
enum { BACKTRACE_LIMIT = 4096 };

/* Raised when there is no room for a backtrace. */
static Thrown out_of_memory;

void handler_enter(Handler *handler)
{
    Thread *thread = current_thread;
    handler->outer = thread->handler;
    handler->frame = thread->sampled->frame;
    handler->activity = thread->sampled->activity;
    handler->lock_depth = thread->lock_depth;
    handler->pins = thread->pins;
    thread->handler = handler;
}

void handler_leave(void)
{
    current_thread->handler = current_thread->handler->outer;
}

Thrown *error_catch(void (*body)(void *data), void *data)
{
    Handler handler;
    Value volatile earlier = current_thread->thrown;
    handler_enter(&handler);
    if (_setjmp(handler.resume)) {
        Thrown *thrown = current_thread->thrown;
        current_thread->thrown = earlier;
        return thrown;
    }
    body(data);
    handler_leave();
    return NULL;
}

void error_reraise(Thrown *thrown)
{
    Thread *thread = current_thread;
    Handler *handler = thread->handler;
    if (!handler)
        error_fatal("nothing catches a %s", type_of(thrown->exception)->family->name->name);
    thread->thrown = thrown;
    thread->handler = handler->outer;
    while (thread->pins != handler->pins)
        world_unpin();
    while (thread->lock_depth > handler->lock_depth)
        runtime_unlock();
    thread->sampled->frame = handler->frame;
    thread->sampled->activity = handler->activity;
#ifdef __SANITIZE_ADDRESS__
    /* ASan forgets the frames that a longjmp leaves only up to 64 MB of them, and an overflow leaves more. */
    char *innermost = __builtin_frame_address(0);
    __asan_unpoison_memory_region(innermost, (size_t)((char *)handler - innermost));
#endif
    _longjmp(handler->resume, 1);
}

static Thrown *capture(Value exception, const void *signal_context)
{
    lapse_entry entries[BACKTRACE_LIMIT];
    size_t count =
        lapse_backtrace(current_thread->sampled, signal_context, 0, entries, BACKTRACE_LIMIT, NULL);
    Thrown *thrown = HEAP_NEW(Thrown);
    *thrown =
        (Thrown){{type_thrown}, exception, heap_allocate_bytes(count * sizeof *entries), (int64_t)count};
    memcpy(thrown->entries, entries, count * sizeof *entries);
    return thrown;
}

Thrown *error_backtrace(void)
{
    return capture(value_nothing, NULL);
}

void error_raise(Value exception)
{
    error_reraise(capture(exception, NULL));
}

static Value exception_type(const char *name, Value detail)
{
    Value type = base_value(name);
    if (type)
        return type;
    bool is_text = detail && (type_of(detail) == type_string || type_of(detail) == type_symbol);
    const lapse_frame *frame = current_thread->sampled->frame;
    error_fatal("%s while Base loads, at line %u: %s", name, frame ? frame->line : 0,
                is_text ? ((String *)detail)->bytes : "");
}

void error_raise_new(const char *type_name, const Value *arguments, size_t count)
{
    exception_type(type_name, count ? arguments[0] : NULL);
    error_raise(vm_call_base(type_name, arguments, count));
}

void error_raise_message(const char *type_name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Value message = string_format_list(format, arguments);
    va_end(arguments);
    error_raise_new(type_name, &message, 1);
}

void error_raise_type(const char *context, Value expected, Value got)
{
    error_raise_new("TypeError", (Value[]){string_from(context), expected, got}, 3);
}

void error_raise_undefined(Symbol *name)
{
    error_raise_new("UndefVarError", (Value[]){name, value_nothing}, 2);
}

void error_raise_divide(void)
{
    error_raise_new("DivideError", NULL, 0);
}

void error_raise_undefined_reference(void)
{
    error_raise_new("UndefRefError", NULL, 0);
}

/* These three run no hosted code. */
static Value plain_exception(const char *name)
{
    return type_only_value(exception_type(name, NULL));
}

void error_raise_stack_overflow(void)
{
    error_raise(plain_exception("StackOverflowError"));
}

void error_raise_interrupt(const void *signal_context)
{
    error_reraise(capture(plain_exception("InterruptException"), signal_context));
}

void error_raise_out_of_memory(void)
{
    static _Thread_local bool raising;
    if (!out_of_memory.exception)
        error_fatal("out of memory");
    Thrown *thrown = &out_of_memory;
    if (!raising) {
        raising = true;
        thrown = capture(out_of_memory.exception, NULL);
    }
    raising = false;
    error_reraise(thrown);
}

void errors_start(void)
{
    out_of_memory = (Thrown){{type_thrown}, plain_exception("OutOfMemoryError"), NULL, 0};
}

void error_fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("lapse: internal error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}
