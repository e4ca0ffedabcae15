# What is known of other runtimes. The marks serve every platform; the rest reads a Linux process.
LIBRARY_SOURCES += $(if $(filter linux,$(SYSTEM)),$(wildcard runtime/readers/*.c),runtime/readers/marks.c)
LIBRARY_LIBS += $(if $(filter linux,$(SYSTEM)),-ldw)
