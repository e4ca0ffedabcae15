# Prints the first line of the error that the code gives.
function refusal(code)
    try
        include_string(Main, code, "input.jl")
        println("accepted")
    catch e
        println(first(split(e.error.msg, '\n')))
    end
end
