/* What the library may ask about the program itself: its values, functions and stacks. */
#include "runtime/vm/layout.h"
#include "runtime/vm/method.h"
#include "runtime/vm/services/services.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/vm.h"

/* A new mutable struct with the same fields. */
static Value struct_clone(Value original)
{
    Value clone = struct_new(type_of(original), NULL, 0);
    memcpy(payload_of(clone), payload_of(original), layout_of(type_of(original))->size);
    return clone;
}

/* Whether it is the value of a `struct` declared under Function. */
static bool function_is_struct(Value function)
{
    const Family *family = type_of(function)->family;
    return !family->is_function && !family->is_closure;
}

static Symbol *module_name(const Module *module)
{
    return module->name;
}

static Value module_parent(Module *module)
{
    return module->parent && !module->library ? module->parent : module;
}

static bool module_is_library(const Module *module)
{
    return module->library;
}

static Module *type_module_of(Type *type)
{
    return type->family->module;
}

static int64_t function_method_count(Value function)
{
    int64_t count = 0;
    runtime_lock();
    const MethodTable *table = type_of(function)->family->methods[true][false];
    for (uint32_t i = 0; table && i < table->methods.count; i++)
        count += table->methods.items[i]->last_world >= current_thread->world;
    runtime_unlock();
    return count;
}

static bool type_is_abstract(Type *type)
{
    const Family *family = type_unwrap(type)->family;
    return family && family->form == FORM_ABSTRACT;
}

static Value call_in_latest_world(Value function)
{
    world_pin();
    world_enter_latest();
    Value result = vm_call(&function, 1);
    world_unpin();
    return result;
}

static size_t trace_locations(const Thrown *thrown, uint64_t *locations)
{
    const Resolver *resolver = vm_options.resolver;
    return resolver ? resolver->locations(thrown->entries, (size_t)thrown->entry_count, locations) : 0;
}

/* A tuple with (function, file, line, from C, inlined, of the library) for each frame. */
static Value trace_lookup(uint64_t location)
{
    enum { MOST_INLINED = 128 };
    ResolvedFrame frames[MOST_INLINED];
    Value described[MOST_INLINED];
    size_t count = vm_options.resolver ? vm_options.resolver->lookup(location, frames, MOST_INLINED) : 0;
    for (size_t i = 0; i < count; i++) {
        const ResolvedFrame *frame = &frames[i];
        const Value fields[] = {symbol_from(frame->function ? frame->function : ""),
                                symbol_from(frame->file ? frame->file : ""),
                                box_int(frame->line ? (int64_t)frame->line : -1),
                                box_bool(frame->from_c),
                                box_bool(frame->inlined),
                                box_bool(frame->library)};
        described[i] = tuple_new(fields, sizeof fields / sizeof *fields);
    }
    return tuple_new(described, count);
}

const Service reflection_services[] = {
    SERVICE(struct_new),
    SERVICE(type_is_abstract),
    SERVICE(call_in_latest_world),
    SERVICE(struct_clone),
    SERVICE(module_name),
    SERVICE(module_is_library),
    SERVICE(type_module_of),
    SERVICE(module_parent),
    SERVICE(function_method_count),
    SERVICE(trace_locations),
    SERVICE(trace_lookup),
    SERVICE(type_text),
    SERVICE(function_is_struct),
    {0},
};
