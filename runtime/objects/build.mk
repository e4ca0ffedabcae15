OBJECTS_SOURCES := $(addprefix runtime/objects/,go_table.c image_files.c object_file.c object_file_$(SYSTEM).c) \
    runtime/support/arena.c runtime/support/sort.c

# On Linux the walker reads files too, for unwind data that is not loaded.
ifeq ($(SYSTEM),linux)
SAMPLER_SOURCES += $(OBJECTS_SOURCES)
SAMPLER_LIBS += -lz
LIBRARY_SOURCES += runtime/objects/stubs_linux.c
else
LIBRARY_SOURCES += $(OBJECTS_SOURCES)
endif
