# The collector.

gc(full::Bool = true) = ccall(:heap_collect, Nothing, ())
