# Buffers and files.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

buffer = IOBuffer()
check(write(buffer, "aé"), write(buffer, 'b', 0x21), print(buffer, 1, " ", 2.5), println(buffer), position(buffer), String(take!(buffer)), take!(buffer))
# expect: 3  2  nothing  nothing  11  "aéb!1 2.5\n"  UInt8[]
check((write(buffer, "one\ntwo"); read(buffer, String)), readline(seekstart(buffer)), eof(buffer), read(buffer, Char), peek(buffer), read(buffer), eof(buffer))
# expect: ""  "one"  false  't'  0x77  UInt8[0x77, 0x6f]  true
check(readlines(IOBuffer("a\r\nb\n\nc")), readlines(IOBuffer("a\nb"); keep = true), collect(eachline(IOBuffer(""))), readuntil(IOBuffer("a--b"), "--"), countlines(IOBuffer("a\nb")))
# expect: ["a", "b", "", "c"]  ["a\n", "b"]  String[]  "a"  2
check((write(buffer, 258, 1.5); skip(buffer, -16); (read(buffer, Int), read(buffer, Float64))), sprint(print, 1, 2), sprint(io -> join(io, 1:3, "+")), println(devnull, 1))
# expect: (258, 1.5)  "12"  "1+2+3"  nothing
check(displaysize(IOContext(stdout, :displaysize => (5, 7))), get(IOContext(buffer, :a => 1), :a, 0), get(stdout, :compact, false), stdout isa IO)
# expect: (5, 7)  1  false  true
path = tempname()
open(io -> foreach(i -> println(io, "line ", i), 1:20_000), path, "w")
check(isfile(path), isdir(path), filesize(path), readline(path), length(readlines(path)), sum(length, eachline(path)), last(read(path, String), 6), read(path, 2))
# expect: true  false  208894  "line 1"  20000  188894  "20000\n"  UInt8[0x6c, 0x69]
check(write(path, "abc"), open(io -> write(io, "def"), path, "a"), read(path, String))
# expect: 3  3  "abcdef"
file = open(path, "r+")
check(read(file, Char), position(file), write(file, "X"), read(file, String), read(seekstart(file), String), isopen(file), close(file), isopen(file))
# expect: 'a'  1  1  "cdef"  "aXcdef"  true  nothing  false
fails(() -> open(io -> write(io, "x"), path)) # expect: ArgumentError
fails(() -> open(path, "z")) # expect: ArgumentError
check(rm(path), ispath(path), rm(path; force = true), mktempdir(dir -> (touch(joinpath(dir, "f")); readdir(dir))), mktemp((p, io) -> (print(io, 1); flush(io); read(p, String))))
# expect: nothing  false  nothing  ["f"]  "1"
check(joinpath("a", "b", "c.txt"), joinpath("a", "/b"), basename("a/b.c"), dirname("a/b/c"), dirname("/a"), splitext("a/b.tar.gz"), abspath("/a/../b/./c"))
# expect: "a/b/c.txt"  "/b"  "b.c"  "a/b"  "/"  ("a/b.tar", ".gz")  "/b/c"
message(() -> open("/no/such/file"))
# expect: SystemError: opening file "/no/such/file": No such file or directory
fails(() -> read(IOBuffer(""), UInt8)) # expect: EOFError
fails(() -> write(IOBuffer("fixed"), "x")) # expect: ArgumentError
check((ENV["LAPSE_TEST"] = 5; ENV["LAPSE_TEST"]), haskey(ENV, "LAPSE_TEST"), "LAPSE_TEST" in keys(ENV), get(delete!(ENV, "LAPSE_TEST"), "LAPSE_TEST", nothing), ARGS isa Vector{String})
# expect: "5"  true  true  nothing  true
check(include_string(Main, "included = 2; included + 1"), (write(path, "included * 10"); include(path)), rm(path))
# expect: 3  20  nothing
late(x) = 1
check((() -> (include_string(Main, "late(x) = 2"); (late(0), invokelatest(late, 0))))(), withenv(() -> ENV["LAPSE_TEST"], "LAPSE_TEST" => "a"))
# expect: (1, 2)  "a"
fails(() -> include_string(Main, "error(1)")) # expect: LoadError
check(time() > 1e9, time_ns() isa UInt64, (@elapsed sleep(0.01)) >= 0.009, GC.gc())
# expect: true  true  true  nothing
