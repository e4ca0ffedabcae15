#include "runtime/vm/vm.h"

#include <stdio.h>

VmOptions vm_options;

static void report_error(void *thrown)
{
    vm_call_base("report_error", &thrown, 1);
}

const char *vm_exception_name(const Thrown *thrown)
{
    return type_of(thrown->exception)->family->name->name;
}

void vm_report(Thrown *thrown)
{
    const Thrown *second = error_catch(report_error, thrown);
    if (second)
        fprintf(stderr, "ERROR: %s, which could not be shown because of %s\n", vm_exception_name(thrown),
                vm_exception_name(second));
}
