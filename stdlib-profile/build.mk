LIBRARY_SOURCES += $(wildcard stdlib-profile/*.c)
LIBRARY_LIBS += -lm
