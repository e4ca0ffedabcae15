is_left_out(name::Symbol) = false
