# The Julia package finds the command by its own place, so the build directory has it where `make install` puts it.
ifeq ($(SYSTEM),linux)
JULIA_PACKAGE := share/lapse/julia
JULIA_PACKAGE_FILES := $(patsubst integrations/julia/%,%,integrations/julia/Project.toml \
    $(wildcard integrations/julia/*.jl integrations/julia/src/*.jl))
PRODUCTS += $(addprefix $(BUILD)/$(JULIA_PACKAGE)/,$(JULIA_PACKAGE_FILES))

$(BUILD)/$(JULIA_PACKAGE)/%: integrations/julia/% | $(BUILD)/settings
	$(call step,COPY,$@)
	cp $< $@
endif
