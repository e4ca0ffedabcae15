LIBRARY_SOURCES += $(wildcard stdlib-profile/*.c stdlib-profile/report/*.c)
LIBRARY_LIBS += -lm
