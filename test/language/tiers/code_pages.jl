# lapse only
# modes: all
# No memory is writable and executable at once. Only Linux lists a process's mappings in a file.
mappings = isfile("/proc/self/maps") ? readlines("/proc/self/maps") : String[]
println(filter(contains(" rwx"), mappings)) # expect: String[]
