SAMPLER := runtime/sampler

# Everything that runs in the sampling handler, or while a thread is suspended. A test reads these objects'
# undefined symbols.
HANDLER_SOURCES_linux := adopted/adopted-queue.c system/clock-unix.c system/handler-unix.c \
    threads/lease-holder.c adopted/pulse-safe-linux.c system/system-safe-linux.c system/timer-safe-linux.c
HANDLER_SOURCES := $(addprefix $(SAMPLER)/,threads/capture.c cpu/context-$(CPU)-$(SYSTEM).c cpu/cpu-$(CPU).c \
    walk/rule-cache.c timing/schedule.c walk/unwind.c walk/witness.c $(HANDLER_SOURCES_$(SYSTEM)))

SUSPENDING_SOURCES := system/alarms-none.c system/coarse-clock.c code/images-announced.c \
    threads/lease-holder.c system/suspend.c
SAMPLER_SOURCES_linux := cpu/anchor-$(CPU).S cpu/blocked-$(CPU).c walk/cfi.c code/images-elf.c \
    system/proc-linux.c walk/rules-dwarf.c signals-unix.c system/system-unix.c adopted/adopted.c adopted/join.c \
    adopted/ledger.c adopted/pulse-clocks-linux.c adopted/pulse-linux.c store/transfer-export.c \
    store/transfer-import.c
SAMPLER_SOURCES_darwin := $(SUSPENDING_SOURCES) cpu/anchor-$(CPU).S system/clock-unix.c code/images-darwin.c \
    cpu/records-$(CPU).c walk/rules-records.c signals-darwin.c system/system-unix.c
SAMPLER_SOURCES_win := $(SUSPENDING_SOURCES) cpu/anchor-$(CPU)-win.S code/images-win.c walk/rules-win.c \
    signals-win.c

SAMPLER_SOURCES := $(HANDLER_SOURCES) $(addprefix $(SAMPLER)/,$(SAMPLER_SOURCES_$(SYSTEM)) \
    system/system-$(SYSTEM).c store/allocations.c walk/backtrace.c store/budget.c code/code.c code/code-images.c \
    code/code-rows.c code/functions.c threads/lease.c lock.c threads/mailbox.c timing/meter.c threads/names.c \
    timing/observe.c regions.c walk/resolve.c sampler.c threads/selection.c timing/sites.c store/snapshot.c \
    status.c store/store.c table.c threads/thread.c threads/thread-state.c timing/debt.c \
    timing/request.c timing/track.c)

# libunwind also defines _Unwind_RaiseException. Naming libgcc_s first keeps C++ exceptions with libgcc.
SAMPLER_LIBS_linux := -Wl,--push-state,--no-as-needed -lgcc_s -Wl,--pop-state -lunwind-generic
SAMPLER_LIBS := $(SAMPLER_LIBS_$(SYSTEM))

LIBRARY_SOURCES += $(SAMPLER_SOURCES)
LIBRARY_LIBS += $(SAMPLER_LIBS)

# Binds at load time, so that a first call in the handler does not enter the dynamic linker.
$(call objects,$(HANDLER_SOURCES)): ALL_CFLAGS += $(if $(filter linux,$(SYSTEM)),-fno-plt)
$(call objects,$(SAMPLER)/cpu/cpu-arm64.c): ALL_CPPFLAGS += \
    -DCPU_ADDRESS_BITS=$(if $(filter darwin,$(SYSTEM)),47,48)
# Otherwise gcc makes each atomic operation a call into libgcc.
$(call objects,$(HANDLER_SOURCES)): ALL_CFLAGS += $(if $(filter linux-arm64,$(SYSTEM)-$(CPU)),-mno-outline-atomics)
