#include "runtime/vm/vm.h"

#include "runtime/vm/declare.h"
#include "runtime/vm/ending.h"
#include "runtime/vm/lower/lower.h"
#include "runtime/vm/service.h"
#include "runtime/vm/services/stream.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/world.h"

#include <stdio.h>
#include <stdlib.h>

VmOptions vm_options;

static LIST(Module *) library_modules;

typedef struct {
    int (*body)(void *data);
    void *data;
    int status;
} Program;

Value vm_run_source(Module *module, Source *source, bool interactive)
{
    Value result = lower_and_run(module, source, interactive);
    world_enter_latest();
    return result;
}

Module *vm_library_module(Symbol *name, Module *parent)
{
    for (uint32_t i = 0; i < library_modules.count; i++)
        if (library_modules.items[i]->name == name)
            return library_modules.items[i];
    Source *source = source_of_library(string_format("%s.jl", name->name)->bytes);
    if (!source || name->name[0] < 'A' || name->name[0] > 'Z')
        return NULL;
    Module *module = module_new(name, parent, true);
    module_use(module, module_base);
    binding_set_constant(module_binding(module, name), module);
    /* The parent may still be loading, and then `using` cannot find it. */
    binding_set_constant(module_binding(module, parent->name), parent);
    /* The lock makes loading all or nothing, to other threads and to Ctrl-C. */
    runtime_lock();
    vm_run_source(module, source, false);
    LIST_PUSH(&library_modules, module);
    runtime_unlock();
    return module;
}

static void report_error(void *thrown)
{
    vm_call_base("report_error", &thrown, 1);
}

static const char *exception_name(const Thrown *thrown)
{
    return type_of(thrown->exception)->family->name->name;
}

void vm_report(Thrown *thrown)
{
    const Thrown *second = error_catch(report_error, thrown);
    if (second)
        fprintf(stderr, "ERROR: %s, which could not be shown because of %s\n", exception_name(thrown),
                exception_name(second));
}

static void flush_streams(void *unused)
{
    (void)unused;
    streams_flush_all();
}

bool vm_flush(void)
{
    Thrown *thrown = error_catch(flush_streams, NULL);
    if (thrown)
        vm_report(thrown);
    fflush(stdout);
    return !thrown;
}

void vm_exit(int status)
{
    ending_begin();
    exit(ending_prepare(vm_flush() ? status : EXIT_FAILURE));
}

static void load_base(void *unused)
{
    (void)unused;
    LIST_PUSH(&library_modules, module_base);
    LIST_PUSH(&library_modules, module_main);
    runtime_lock();
    vm_run_source(module_base, source_of_library("Base.jl"), false);
    runtime_unlock();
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
    error_fatal("Base did not load: %s", exception_name(thrown));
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
    ending_start();
    heap_start();
    Program program = {body, data, 0};
    thread_run_main(run_program, &program);
    return program.status;
}
