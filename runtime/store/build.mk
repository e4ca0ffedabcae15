SAMPLER_SOURCES += $(wildcard runtime/store/*.c)
