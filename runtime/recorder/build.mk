# Recording other processes. The files named recorded* are the side that runs inside them.
ifeq ($(SYSTEM),linux)
LIBRARY_SOURCES += $(wildcard runtime/recorder/*.c)

# All that a recorded process needs of the library, and of that what may run in its handler.
RECORDED_HANDLER_SOURCES := $(wildcard runtime/recorder/recorded-*.c) $(addprefix runtime/sampler/, \
	context-$(CPU)-linux.c cpu-$(CPU).c pulse-safe-linux.c system-safe-linux.c)
RECORDED_SOURCES := $(RECORDED_HANDLER_SOURCES) runtime/recorder/recorded.c \
	$(addprefix runtime/sampler/,pulse-clocks-linux.c system-linux.c)

$(call objects,$(wildcard runtime/recorder/recorded-*.c)): ALL_CFLAGS += -fno-plt \
	$(if $(filter arm64,$(CPU)),-mno-outline-atomics)
endif
