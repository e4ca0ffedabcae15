// Throws through interpreter frames while it is sampled, and with OWN_LLVM uses an LLVM of its own meanwhile.
#include <lapse_profile.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#ifdef OWN_LLVM
#include <llvm-c/Core.h>
#endif

namespace host
{

class Activation
{
  public:
    Activation(lapse_thread *owner, lapse_function function) : thread(owner)
    {
        lapse_frame_push(thread, &frame, function, 1);
    }
    Activation(const Activation &) = delete;
    Activation &operator=(const Activation &) = delete;
    ~Activation()
    {
        lapse_frame_pop(thread, &frame);
    }

  private:
    lapse_thread *thread;
    lapse_frame frame{};
};

__attribute__((noinline)) void descend(lapse_thread *thread, lapse_function function, int depth)
{
    const Activation activation(thread, function);
    if (depth == 0)
        throw std::runtime_error("bottom");
    descend(thread, function, depth - 1);
}

void use_llvm()
{
#ifdef OWN_LLVM
    LLVMDisposeModule(LLVMModuleCreateWithName("host"));
#endif
}

} // namespace host

int main()
{
    lapse_thread *thread = nullptr;
    lapse_function function = 0;
    if (lapse_thread_attach("main", &thread) != LAPSE_OK ||
        lapse_function_register("thrower", "host.toy", false, &function) != LAPSE_OK ||
        lapse_start(LAPSE_MODE_CPU) != LAPSE_OK)
        return EXIT_FAILURE;
    for (int round = 0; round < 10000; round++) {
        try {
            host::descend(thread, function, 20);
        } catch (const std::runtime_error &) {
            host::use_llvm();
        }
    }
    lapse_stop();

    lapse_report_options options = lapse_report_defaults();
    options.format = LAPSE_FORMAT_FLAT;
    options.C = true;
    lapse_profile *profile = nullptr;
    lapse_message problem;
    char *text = nullptr;
    size_t size = 0;
    if (thread->frame != nullptr || lapse_profile_take(LAPSE_STORE_TIME, true, &profile) != LAPSE_OK ||
        lapse_report(profile, &options, &text, &size, &problem) != LAPSE_OK)
        return EXIT_FAILURE;
    host::use_llvm();
    std::fputs(text, stdout);
    std::free(text);
    lapse_profile_free(profile);
}
