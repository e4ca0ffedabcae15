SAMPLER_SOURCES += runtime/weigh/weigh.c
