# lapse only
# Each source numbers its anonymous functions from 1, so running more sources makes no more names.
names_in(code) = map(nameof, include_string(Main, code))
println(names_in("(x -> x, x -> x)"), names_in("(x -> x,)"))
# expect: (Symbol("#1"), Symbol("#2"))(Symbol("#1"),)
println(names_in("fetch(Threads.@spawn (x -> x,))"), names_in("named() = (x -> x,); named()"))
# expect: (Symbol("#2"),)(Symbol("#named##0"),)
