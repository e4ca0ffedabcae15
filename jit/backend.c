#include "jit/backend.h"

#include "runtime/vm/error.h"

#include <stdlib.h>

#if LLVM_VERSION_MAJOR >= 18
#define COMBINE "instcombine<no-verify-fixpoint>"
#else
#define COMBINE "instcombine"
#endif

/* The emitter has inlined and built SSA form, so this is a small part of LLVM's own -O2. */
#define SIMPLIFY                                                                                             \
    "simplifycfg,early-cse<memssa>," COMBINE ",jump-threading,correlated-propagation,simplifycfg,"
#define FINISH "gvn,dse," COMBINE ",adce,simplifycfg<switch-range-to-icmp;switch-to-lookup>"

static const char straight_passes[] = "function(" SIMPLIFY FINISH ")";
static const char loop_passes[] =
    "function(" SIMPLIFY "reassociate,"
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm<"
    "allowspeculation>,"
    "simple-loop-unswitch<nontrivial;trivial>),simplifycfg," COMBINE ",constraint-elimination,irce,"
    "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),"
    "gvn,sccp,jump-threading,correlated-propagation,dse," COMBINE ",adce,simplifycfg,"
    "loop-mssa(loop-rotate,licm<allowspeculation>),loop-vectorize,loop-load-elim," COMBINE ","
    "simplifycfg<switch-range-to-icmp;switch-to-lookup>,slp-vectorizer,vector-combine,loop-unroll<O2>,"
    "instsimplify,div-rem-pairs,simplifycfg)";

static LLVMTargetMachineRef machine;
static LLVMTargetDataRef data_layout;
static char *triple;

static void start(void)
{
    /* Instructions that were merged or made up take the line before them, not line 0. */
    llvm.ParseCommandLineOptions(2, (const char *[]){"lapse", "-use-unknown-locations=Disable"}, "");
    triple = llvm.GetDefaultTargetTriple();
    char *cpu = llvm.GetHostCPUName(), *features = llvm.GetHostCPUFeatures(), *message = NULL;
    LLVMTargetRef target;
    if (llvm.GetTargetFromTriple(triple, &target, &message))
        error_fatal("LLVM has no target for this machine: %s", message);
    machine = llvm.CreateTargetMachine(target, triple, cpu, features, LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                       LLVMCodeModelSmall);
    data_layout = llvm.CreateTargetDataLayout(machine);
    llvm.DisposeMessage(cpu);
    llvm.DisposeMessage(features);
}

LLVMModuleRef backend_new_module(LLVMContextRef context)
{
    if (!machine)
        start();
    LLVMModuleRef module = llvm.ModuleCreateWithNameInContext("lapse", context);
    llvm.SetTarget(module, triple);
    llvm.SetModuleDataLayout(module, data_layout);
    return module;
}

void backend_optimize(LLVMModuleRef module, bool has_loop)
{
    bool dump = getenv("LAPSE_JIT_DUMP");
    if (dump && llvm.VerifyModule(module, LLVMPrintMessageAction, NULL)) {
        llvm.DumpModule(module);
        error_fatal("the JIT made invalid IR");
    }
    LLVMPassBuilderOptionsRef options = llvm.CreatePassBuilderOptions();
    llvm_check(llvm.RunPasses(module, has_loop ? loop_passes : straight_passes, machine, options));
    llvm.DisposePassBuilderOptions(options);
    if (dump)
        llvm.DumpModule(module);
}

LLVMMemoryBufferRef backend_compile(LLVMModuleRef module)
{
    char *message = NULL;
    LLVMMemoryBufferRef object;
    if (llvm.TargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object))
        error_fatal("LLVM could not compile: %s", message);
    return object;
}
