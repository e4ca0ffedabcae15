# Recording other processes. The files named recorded* are the side that runs inside them.
ifeq ($(SYSTEM),linux)
LIBRARY_SOURCES += $(wildcard runtime/recorder/*.c)

# All that a recorded process needs of the library.
RECORDED_SOURCES := $(wildcard runtime/recorder/recorded*.c) $(addprefix runtime/, \
    unwind/context-$(CPU)-linux.c unwind/cpu-$(CPU).c sampler/cpu-clocks-linux.c \
    process/threads-linux.c support/clock-unix.c support/system-linux.c support/system-safe-linux.c)

# These run in the handler. A test reads their undefined symbols.
$(call objects,$(wildcard runtime/recorder/recorded-*.c)): ALL_CFLAGS += -fno-plt \
	$(if $(filter arm64,$(CPU)),-mno-outline-atomics)
endif
