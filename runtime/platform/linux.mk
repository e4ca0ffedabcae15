# How Linux spells the build's steps. Make.inc includes this file, or darwin.mk or win.mk.
LIBRARY_ENDING := .so
LIBRARY_CFLAGS := -fPIC -fvisibility=hidden
SHARED_LIBRARY_FLAGS := -Wl,-z,now -Wl,-z,defs
localize = $(OBJCOPY) --localize-hidden $(1)
# char is unsigned on arm64, and signed on every other platform.
SYSTEM_CPPFLAGS := $(if $(filter arm64,$(CPU)),-fsigned-char)
# For code that runs in a signal handler. Calls are bound at load time, so that the first does not enter the dynamic
# linker, and on arm64 an atomic operation is not a call into libgcc.
HANDLER_CFLAGS := -fno-plt $(if $(filter arm64,$(CPU)),-mno-outline-atomics)
