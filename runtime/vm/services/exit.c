#include "runtime/vm/services/exit.h"

#include "runtime/vm/ending.h"
#include "runtime/vm/services/stream.h"
#include "runtime/vm/vm.h"

#include <stdio.h>
#include <stdlib.h>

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
