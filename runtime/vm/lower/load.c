#include "runtime/vm/lower/load.h"

#include "runtime/vm/lower/lower.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/type.h"
#include "runtime/vm/world.h"

static LIST(Module *) library_modules;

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

void vm_load_base(void)
{
    LIST_PUSH(&library_modules, module_base);
    LIST_PUSH(&library_modules, module_main);
    runtime_lock();
    vm_run_source(module_base, source_of_library("Base.jl"), false);
    runtime_unlock();
}
