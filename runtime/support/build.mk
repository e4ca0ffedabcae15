HANDLER_SOURCES += $(if $(filter linux,$(SYSTEM)),runtime/support/clock-unix.c runtime/support/system-safe-linux.c)

SUPPORT_SOURCES_linux := elf-linux.c system-unix.c
SUPPORT_SOURCES_darwin := clock-unix.c system-unix.c
SAMPLER_SOURCES += $(addprefix runtime/support/,lock.c status.c system-$(SYSTEM).c table.c text.c $(SUPPORT_SOURCES_$(SYSTEM)))
SAMPLER_LIBS += $(if $(filter linux,$(SYSTEM)),-lelf)
LIBRARY_SOURCES += runtime/support/interner.c
