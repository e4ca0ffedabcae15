#include "runtime/vm/start/start.h"

#include "runtime/vm/declare.h"
#include "runtime/vm/ending.h"
#include "runtime/vm/lower/load.h"
#include "runtime/vm/services/services.h"
#include "runtime/vm/services/stream.h"
#include "runtime/vm/thread.h"

#include <stdio.h>

typedef struct {
    int (*body)(void *data);
    void *data;
    int status;
} Program;

static void load_base(void *unused)
{
    (void)unused;
    vm_load_base();
}

/* Base's own report of an error may not have loaded. */
static _Noreturn void report_broken_base(const Thrown *thrown)
{
    for (size_t i = 0; i < field_count(thrown->exception); i++) {
        Value field = field_get(thrown->exception, i);
        bool is_text = field && (type_of(field) == type_string || type_of(field) == type_symbol);
        if (field)
            fprintf(stderr, "%s\n",
                    (is_text ? (String *)field : type_text(is_type(field) ? field : type_of(field)))->bytes);
    }
    uint64_t *locations = HEAP_ARRAY(uint64_t, (size_t)thrown->entry_count);
    size_t count =
        vm_options.resolver
            ? vm_options.resolver->locations(thrown->entries, (size_t)thrown->entry_count, locations)
            : 0;
    for (size_t i = 0; i < count; i++) {
        ResolvedFrame frame;
        if (vm_options.resolver->lookup(locations[i], &frame, 1) && !frame.from_c)
            fprintf(stderr, "  %s at %s:%u\n", frame.function, frame.file, frame.line);
    }
    error_fatal("Base did not load: %s", vm_exception_name(thrown));
}

static void run_program(void *data)
{
    Program *program = data;
    builtin_types_start();
    current_thread->thrown = current_thread->task = value_nothing;
    services_start();
    const Thrown *thrown = error_catch(load_base, NULL);
    if (thrown)
        report_broken_base(thrown);
    errors_start();
    program->status = program->body(program->data);
}

int vm_main(const VmOptions *options, int (*body)(void *data), void *data)
{
    vm_options = *options;
    ending_start(streams_write_out);
    heap_start();
    Program program = {body, data, 0};
    thread_run_main(run_program, &program);
    return program.status;
}
