# Adds this package to Julia's active environment, by its path.
import Pkg

# Pkg would otherwise download a registry if there is none, though this package needs nothing from one.
ENV["JULIA_PKG_SERVER"] = ""
empty!(Pkg.Registry.DEFAULT_REGISTRIES)
Pkg.develop(path = @__DIR__)
# The REPL of Julia 1.10 would ask Pkg to precompile it, and that too downloads a registry.
using Lapse
