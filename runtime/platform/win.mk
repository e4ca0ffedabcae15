# For mingw-w64's gcc. Programs are linked statically, so that they need no DLL but the system's.
PROGRAM_ENDING := .exe
LIBRARY_ENDING := .dll
# The default model reaches each variable through a shared pointer, which cannot be made local.
LIBRARY_CFLAGS := -mcmodel=small
SHARED_LIBRARY_FLAGS := -Wl,--version-script=runtime/platform/win/exports.map
SYSTEM_CPPFLAGS := -Iruntime/platform/win -include runtime/platform/win/prelude.h \
    -D_WIN32_WINNT=0x0a00 -DWIN32_LEAN_AND_MEAN -D_FILE_OFFSET_BITS=64 -D_POSIX_THREAD_SAFE_FUNCTIONS \
    -DGC_NOT_DLL -DUTF8PROC_STATIC
SYSTEM_LDFLAGS := -static
SYSTEM_LIBS := -lsynchronization
localize = $(OBJCOPY) --wildcard --keep-global-symbol='lapse_*' $(1)
