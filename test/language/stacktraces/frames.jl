# Backtraces, and the frames in them.
check(values...) = println(join(map(repr, values), "  "))

using Base.StackTraces
@noinline inner() = stacktrace()
@noinline outer() = (frames = inner(); frames[1:2])
check(map(frame -> frame.func, outer()), outer()[1].from_c, outer()[2].line - outer()[1].line >= 0, outer() == outer())
# expect: [:inner, :outer]  false  true  true
@noinline captured() = (trace = backtrace(); copy(trace))
check(stacktrace(captured())[1].func, any(location -> any(frame -> frame.func == :captured, StackTraces.lookup(location)), captured()))
# expect: :captured  true
@noinline failing() = error("here")
check(try failing() catch; :failing in map(frame -> frame.func, stacktrace(catch_backtrace())) end)
# expect: true
frames = [StackTraces.StackFrame(name, Symbol("dir/file.jl"), 3) for name in (:a, :b, :c)]
check(frames[1], frames[1].inlined, frames[1].file, StackTraces.remove_frames!(copy(frames), :b), length(StackTraces.remove_frames!(copy(frames), [:z])))
# expect: a at file.jl:3  false  Symbol("dir/file.jl")  StackFrame[c at file.jl:3]  3
