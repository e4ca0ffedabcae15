# Settings of the build. Override any of them in Make.user or on the command line.
-include Make.user

VERSION := 0.1.0
BUILD ?= build
# 0 builds the interpreter and the profiler without the JIT.
USE_LLVM ?= $(if $(filter win,$(SYSTEM)),0,1)
LLVM_CONFIG ?= $(or $(LLVM_CONFIG_$(SYSTEM)),llvm-config-19)
OPTIMIZE ?= -O2
# A list for -fsanitize=, such as address,undefined. Give it a BUILD of its own.
SANITIZE ?=
# 1 prints each command in full.
V ?= 0
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

OBJCOPY ?= objcopy
WINDRES ?= windres
PYTHON ?= python3
JULIA ?= julia
CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy

OS ?= $(shell uname -s)
CPU ?= $(subst aarch64,arm64,$(shell uname -m))
# The endings of the files that are for one system, and for a family of them.
SYSTEM := $(if $(filter Linux,$(OS)),linux,$(if $(filter Darwin,$(OS)),darwin,win))
FAMILY := $(if $(filter win,$(SYSTEM)),win,unix)
include runtime/platform/$(SYSTEM).mk

ifeq ($(USE_LLVM),1)
LLVM_INCLUDE := $(shell $(LLVM_CONFIG) --includedir 2>/dev/null)
LLVM_LIBDIR := $(shell $(LLVM_CONFIG) --libdir 2>/dev/null)
else ifneq ($(USE_LLVM),0)
$(error USE_LLVM must be 0 or 1, not '$(USE_LLVM)')
endif

CHECK_LIBS = $(shell pkg-config --libs check)

WARNINGS := -Wall -Wextra -Wshadow -Werror
# Debug data names files from the project's root, which is how profiles then show them.
CODE_FLAGS := $(OPTIMIZE) -g '-ffile-prefix-map=$(CURDIR)=' -pthread \
    $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
ALL_CPPFLAGS = -I. -D_GNU_SOURCE $(SYSTEM_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes $(CODE_FLAGS) $(CFLAGS)
ALL_CXXFLAGS = -std=c++17 $(WARNINGS) $(CODE_FLAGS) $(CXXFLAGS)
ALL_LDFLAGS = $(CODE_FLAGS) $(SYSTEM_LDFLAGS) $(LDFLAGS)
