# What is known of other runtimes. Names and marks serve every platform; the rest reads a Linux process.
READERS_PORTABLE := $(addprefix runtime/readers/,julia-names.c marks.c)
LIBRARY_SOURCES += $(if $(filter linux,$(SYSTEM)),$(wildcard runtime/readers/*.c),$(READERS_PORTABLE))
LIBRARY_LIBS += $(if $(filter linux,$(SYSTEM)),-ldw)
