# lapse only
excerpt(code) = try include_string(Main, code, "input.jl") catch e split(e.error.msg, '\n')[2:end] end

println(excerpt("x = 1\ny = (2 3)")) # expect: SubString{String}["    y = (2 3)", "           ^"]
println(excerpt("\t\"日\e[2J\" )")) # expect: SubString{String}["        \"日\\x1b[2J\" )", "                    ^"]
println(map(length, excerpt("1 + "^1000 * ")" * " + 1"^1000))) # expect: [210, 108]
