RUNTIME_SOURCES += $(wildcard stdlib-profile/module/*.c)
