# lapse only
using Profile
message(f) = try f(); "no error" catch e; sprint(showerror, e) end
println(message(() -> BigInt)) # expect: UndefVarError: `BigInt` not defined: it is part of Julia, but outside the subset that Lapse runs
println(message(() -> Profile.tree)) # expect: UndefVarError: `tree` not defined: it is part of Julia, but outside the subset that Lapse runs
println(message(() -> tree)) # expect: UndefVarError: `tree` not defined
