SAMPLER := runtime/sampler

# Everything that runs in the sampling handler. A test reads these objects' undefined symbols.
HANDLER_SOURCES := $(addprefix $(SAMPLER)/,capture.c cpu-$(CPU).c handler-unix.c rule-cache.c \
	system-safe-linux.c unwind.c)

SAMPLER_SOURCES := $(HANDLER_SOURCES) $(SAMPLER)/anchor-$(CPU).S $(addprefix $(SAMPLER)/, \
	allocations.c backtrace.c budget.c code.c functions.c images-elf.c lock.c mailbox.c meter.c \
	names.c observe.c proc-linux.c resolve.c rules-dwarf.c sampler.c schedule.c selection.c signals-unix.c \
	sites.c snapshot.c status.c store.c system-linux.c table.c thread.c thread-state.c track.c)

# libunwind also defines _Unwind_RaiseException. Naming libgcc_s first keeps C++ exceptions with libgcc.
SAMPLER_LIBS := -Wl,--push-state,--no-as-needed -lgcc_s -Wl,--pop-state -lunwind-generic

LIBRARY_SOURCES += $(SAMPLER_SOURCES)
LIBRARY_LIBS += $(SAMPLER_LIBS)

# Binds at load time, so that a first call in the handler does not enter the dynamic linker.
$(call objects,$(HANDLER_SOURCES)): ALL_CFLAGS += -fno-plt
