RUNTIME_SOURCES += $(wildcard stdlib-profile/module/*.c)

# Ctrl-T sends the second, and Ctrl-Break the third.
PEEK_SIGNAL_linux := SIGUSR1
PEEK_SIGNAL_darwin := SIGINFO
PEEK_SIGNAL_win := SIGBREAK
$(call objects,stdlib-profile/module/peek.c) lint/stdlib-profile/module/peek.c: \
    ALL_CPPFLAGS += -DPEEK_SIGNAL=$(PEEK_SIGNAL_$(SYSTEM)) -DPEEK_SIGNAL_NAME='"$(PEEK_SIGNAL_$(SYSTEM))"'
