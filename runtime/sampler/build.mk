SAMPLER := runtime/sampler

# Everything that runs in the sampling handler, or while a thread is suspended. A test reads these objects'
# undefined symbols.
HANDLER_SOURCES_linux := adopted-queue.c clock-unix.c handler-unix.c lease-holder.c pulse-safe-linux.c \
	system-safe-linux.c timer-safe-linux.c
HANDLER_SOURCES := $(addprefix $(SAMPLER)/,capture.c context-$(CPU)-$(SYSTEM).c cpu-$(CPU).c rule-cache.c \
	schedule.c unwind.c witness.c $(HANDLER_SOURCES_$(SYSTEM)))

SUSPENDING_SOURCES := alarms-none.c coarse-clock.c images-announced.c lease-holder.c suspend.c
SAMPLER_SOURCES_linux := anchor-$(CPU).S blocked-$(CPU).c cfi.c images-elf.c proc-linux.c rules-dwarf.c \
	signals-unix.c system-unix.c \
	adopted.c join.c ledger.c pulse-clocks-linux.c pulse-linux.c transfer-export.c transfer-import.c
SAMPLER_SOURCES_darwin := $(SUSPENDING_SOURCES) anchor-$(CPU).S clock-unix.c images-darwin.c records-$(CPU).c \
	rules-records.c signals-darwin.c system-unix.c
SAMPLER_SOURCES_win := $(SUSPENDING_SOURCES) anchor-$(CPU)-win.S images-win.c rules-win.c signals-win.c

SAMPLER_SOURCES := $(HANDLER_SOURCES) $(addprefix $(SAMPLER)/,$(SAMPLER_SOURCES_$(SYSTEM)) system-$(SYSTEM).c \
	allocations.c backtrace.c budget.c code.c code-images.c code-rows.c functions.c lease.c lock.c mailbox.c \
	meter.c names.c observe.c regions.c resolve.c sampler.c selection.c sites.c snapshot.c status.c store.c \
	table.c thread.c thread-state.c track.c)

# libunwind also defines _Unwind_RaiseException. Naming libgcc_s first keeps C++ exceptions with libgcc.
SAMPLER_LIBS_linux := -Wl,--push-state,--no-as-needed -lgcc_s -Wl,--pop-state -lunwind-generic
SAMPLER_LIBS := $(SAMPLER_LIBS_$(SYSTEM))

LIBRARY_SOURCES += $(SAMPLER_SOURCES)
LIBRARY_LIBS += $(SAMPLER_LIBS)

# Binds at load time, so that a first call in the handler does not enter the dynamic linker.
$(call objects,$(HANDLER_SOURCES)): ALL_CFLAGS += $(if $(filter linux,$(SYSTEM)),-fno-plt)
$(call objects,$(SAMPLER)/cpu-arm64.c): ALL_CPPFLAGS += -DCPU_ADDRESS_BITS=$(if $(filter darwin,$(SYSTEM)),47,48)
# Otherwise gcc makes each atomic operation a call into libgcc.
$(call objects,$(HANDLER_SOURCES)): ALL_CFLAGS += $(if $(filter linux-arm64,$(SYSTEM)-$(CPU)),-mno-outline-atomics)
