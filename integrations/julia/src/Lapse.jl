"""
Profiles regions of this Julia process. The samples are taken from outside, by a `lapse record` that the
first use starts, so no signal or handler disturbs the program.

    Lapse.@profile f()
    Lapse.print()
"""
module Lapse

include("recorder.jl")
include("regions.jl")
include("reports.jl")
include("data.jl")

# So that the first profile does not wait for these to compile, or record that.
precompile(enter, (String,))
precompile(leave, ())
precompile(clear, ())
precompile(print, ())
precompile(report, (String, String, Vector{String}))
precompile(retrieve, ())

end
