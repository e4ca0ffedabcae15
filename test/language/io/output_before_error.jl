# What was printed is not lost when the program fails.
println("before") # expect: before
error("stopped")
# expect error: stopped
