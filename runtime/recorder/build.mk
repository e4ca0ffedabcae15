# Recording other processes. Only on x86-64 can a stop be hidden from the system call that it interrupts.
ifeq ($(SYSTEM),linux)
LIBRARY_SOURCES += $(filter-out %-x86_64.c %-arm64.c,$(wildcard runtime/recorder/*.c)) \
    $(wildcard runtime/recorder/*-$(CPU).c)
endif
