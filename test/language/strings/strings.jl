# Strings and characters, valid and not.
check(values...) = println(join(map(repr, values), "  "))
fails(f) = try f(); println("no error") catch e; println(nameof(typeof(e))) end
message(f) = try f(); println("no error") catch e; println(first(split(sprint(showerror, e), '\n'))) end

s = "añb€c😀"
check(length(s), ncodeunits(s), lastindex(s), s[2], s[end], s[2:4], collect(eachindex(s)), nextind(s, 2), prevind(s, 8), thisind(s, 3), isvalid(s, 3), textwidth(s))
# expect: 6  12  9  'ñ'  '😀'  "ñb"  [1, 2, 4, 5, 8, 9]  4  5  2  false  7
check(collect(s), reverse(s), first(s, 2), last(s, 2), first(s, 99), codeunit(s, 2), codeunits("añ"), Vector{UInt8}("ab"), String([0x68, 0x69]), String(['a', 'é']), s[5:4])
# expect: ['a', 'ñ', 'b', '€', 'c', '😀']  "😀c€bña"  "añ"  "c😀"  "añb€c😀"  0xc3  UInt8[0x61, 0xc3, 0xb1]  UInt8[0x61, 0x62]  "hi"  "aé"  ""
check("a" * "b" * 'c', 'a' * 'b', "ab"^2, '-'^3, repeat("é", 0), string(1, 'a', :b, 2.5, nothing, [1], true), "$(0x0f) $(1:2) $((1, "a"))", string(), isempty(""))
# expect: "abc"  "ab"  "abab"  "---"  ""  "1ab2.5nothing[1]true"  "15 1:2 (1, \"a\")"  ""  true
check("a" < "b", "Z" < "a", "ab" < "abc", cmp("b", "a"), "a" == SubString("ba", 2), max("a", "b"), Symbol("a", 1), String(:ab), :a < :b, 'a' in "cat")
# expect: true  true  true  1  true  "b"  :a1  "ab"  true  true
check(split("a b  c"), split("a,b,,c,", ','), split("a, b", ", "), split("a,b,c", ","; limit = 2), split("a,,b", ','; keepempty = false), split("abé", ""), split("", ','), split(""))
# expect: SubString{String}["a", "b", "c"]  SubString{String}["a", "b", "", "c", ""]  SubString{String}["a", "b"]  SubString{String}["a", "b,c"]  SubString{String}["a", "b"]  SubString{String}["a", "b", "é"]  SubString{String}[""]  SubString{String}[]
check(split("a1b2", isdigit), split("a;b,c", [';', ',']), rsplit("a.b.c", '.'; limit = 2), split(" a b c"; limit = 2), collect(eachsplit("a b")), split("a\nb\n", '\n'))
# expect: SubString{String}["a", "b", ""]  SubString{String}["a", "b", "c"]  SubString{String}["a.b", "c"]  SubString{String}["a", "b c"]  SubString{String}["a", "b"]  SubString{String}["a", "b", ""]
check(join([1, 2], ", "), join(["a", "b", "c"], ", ", " and "), join("abc", '-'), join([]), join((1.5, :a)), join(x^2 for x in 1:3), join([[1], [2]], " "))
# expect: "1, 2"  "a, b and c"  "a-b-c"  ""  "1.5a"  "149"  "[1] [2]"
check(strip("  a b \n"), lstrip("xxa", 'x'), rstrip("a.,", ['.', ',']), strip(isdigit, "1a2"), strip("   "), chomp("a\r\n"), chop("abé"), chop("abc"; head = 1, tail = 0), chop(""), chopprefix("abc", "a"))
# expect: "a b"  "a"  "a"  "a"  ""  "a"  "ab"  "bc"  ""  "bc"
check(lpad(5, 3), lpad("é", 3, '0'), rpad("ab", 5, "xy"), lpad("abc", 2), rpad(:a, 2), lpad(1.5, 5), lpad("😀", 3), typeof(strip("a")), typeof(strip("a")[1:1]))
# expect: "  5"  "00é"  "abxyx"  "abc"  "a "  "  1.5"  " 😀"  SubString{String}  SubString{String}
check(startswith("abc", "ab"), endswith("abc", 'c'), startswith("", 'a'), occursin("b", "abc"), occursin('z', "abc"), contains("abc", ""), filter(startswith("a"), ["ab", "b"]))
# expect: true  true  false  true  false  true  ["ab"]
check(findfirst("b€", s), findfirst('b', s), findfirst(isspace, "a b"), findlast('a', "aba"), findlast("ab", "abab"), findnext("a", "aba", 2), findprev('a', "aba", 2), findfirst("z", s))
# expect: 4:5  4  2  3  3:4  3:3  1  nothing
check(findall("aa", "aaaa"), findall('a', "aba"), findall(isuppercase, "aBC"), count("a", "banana"), count(==('n'), "banana"), count('a', "banana"), findnext('a', "a", 2))
# expect: UnitRange{Int64}[1:2, 3:4]  [1, 3]  [2, 3]  3  2  3  nothing
check(replace("banana", "an" => "_"), replace("banana", 'a' => 'o'; count = 2), replace("abc", "a" => "b", "b" => "a"), replace("a1", isdigit => "#"), replace("ab", "" => "-"), replace("ab", "a" => uppercase), replace("a.b,", ['.', ','] => ""))
# expect: "b__a"  "bonona"  "bac"  "a#"  "-a-b-"  "Ab"  "ab"
check(uppercase("añß"), lowercase("ÀB"), uppercasefirst("élan"), lowercasefirst("AB"), titlecase("the quick-brown FOX's"), map(c -> c + 1, "ab"), filter(isletter, "a1é"), all(isdigit, "12"))
# expect: "AÑẞ"  "àb"  "Élan"  "aB"  "The Quick-Brown Fox'S"  "bc"  "aé"  true
check('a' + 1, 'c' - 'a', Char(955), Int('€'), UInt8('a'), codepoint('😀'), 'a' < 'b', uppercase('é'), isascii('é'), ncodeunits('€'), 'a' == 97, 'z' - 1)
# expect: 'b'  2  'λ'  8364  0x61  0x0001f600  true  'É'  false  3  false  'y'
check([f(c) for f in (isletter, isdigit, isspace, isuppercase, islowercase, ispunct, isprint, iscntrl, isxdigit, isnumeric), c in "aZ5 \t!é\$½"])
# expect: Bool[1 1 0 0 0 0 1 0 0; 0 0 1 0 0 0 0 0 0; 0 0 0 1 1 0 0 0 0; 0 1 0 0 0 0 0 0 0; 1 0 0 0 0 0 1 0 0; 0 0 0 0 0 1 0 0 0; 1 1 1 1 0 1 1 1 1; 0 0 0 0 1 0 0 0 0; 1 0 1 0 0 0 0 0 0; 0 0 1 0 0 0 0 0 1]
check("q\"\\\$\n\t\e\0", "\x01\x7f\u200b", '\'', '"', '\n', '\\', '\0', '$', "é\u0301", escape_string("a\n\"b"), Symbol("a b"), :+, :(==), :a!, Symbol(""), Symbol("1"))
# expect: "q\"\\\$\n\t\e\0"  "\x01\x7f\u200b"  '\''  '"'  '\n'  '\\'  '\0'  '$'  "é́"  "a\\n\\\"b"  Symbol("a b")  :+  :(==)  :a!  Symbol("")  Symbol("1")
bad = "a\xff\xe2\x82b\xc0\x80"
check(bad, length(bad), collect(bad), isvalid(bad), reverse(bad), split(bad, 'b'), isletter(bad[2]), lastindex(bad))
# expect: "a\xff\xe2\x82b\xc0\x80"  5  ['a', '\xff', '\xe2\x82', 'b', '\xc0\x80']  false  "\xc0\x80b\xe2\x82\xffa"  SubString{String}["a\xff\xe2\x82", "\xc0\x80"]  false  6
message(() -> s[3]) # expect: StringIndexError: invalid index [3], valid nearby indices [2]=>'ñ', [4]=>'b'
message(() -> s[99]) # expect: BoundsError: attempt to access 12-codeunit String at index [99]
fails(() -> s[1:3]) # expect: StringIndexError
fails(() -> Int(bad[2])) # expect: InvalidCharError
fails(() -> Char(-1)) # expect: InexactError
fails(() -> "a" + "b") # expect: MethodError
fails(() -> "a" in "abc") # expect: ErrorException
fails(() -> repeat("a", -1)) # expect: ArgumentError
fails(() -> map(Int, "a")) # expect: ArgumentError
