# What Windows and macOS lack of POSIX. win.mk and darwin.mk put the headers in every file's way.
POSIX_SOURCES_win := $(addprefix runtime/platform/win/,files-win.c loader-win.c text-win.c)
POSIX_SOURCES := $(POSIX_SOURCES_$(SYSTEM))

# The library keeps its copy to itself.
LIBRARY_SOURCES += $(POSIX_SOURCES)
RUNTIME_SOURCES += $(POSIX_SOURCES) $(if $(filter win,$(SYSTEM)),runtime/platform/win/faults-win.c)
LIBRARY_LIBS += $(SYSTEM_LIBS)
