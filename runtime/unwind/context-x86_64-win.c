#include "runtime/unwind/cpu.h"

#include <windows.h>

void cpu_registers_from_signal(cpu_registers *registers, const void *context)
{
    const CONTEXT *saved = context;
    *registers = (cpu_registers){
        {[CPU_SP] = saved->Rsp, [CPU_FP] = saved->Rbp, [CPU_KEPT] = saved->Rbx, [CPU_PC] = saved->Rip}};
}
