# The collector.
gc(full::Bool = true) = ccall(:heap_collect, Nothing, ())
# Gives whether it was on.
enable(on::Bool) = ccall(:heap_set_collecting, Bool, (Bool,), on)
# The collector can stop a thread anywhere.
safepoint() = nothing
