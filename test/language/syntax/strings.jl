name = "w"; n = 3; v = [1, 2]
println("a $name $(n + 1) $(v[2])$n. $v[1] \$ $(true)") # expect: a w 4 23. [1, 2][1] $ true
println("outer $("inner $("deep $n")") $(join(("<$i>" for i in v), ","))") # expect: outer inner deep 3 <1>,<2>
println("$(n > 2 ? "big" : "small") $(')') $((1, 2)) $name-$name") # expect: big ) (1, 2) w-w
println(repr("""a "quoted" b""")) # expect: "a \"quoted\" b"
text = """
    first
      second $n

    third
    """
println(repr(text)) # expect: "first\n  second 3\n\nthird\n"
text = """lead
    a
  b"""
println(repr(text)) # expect: "lead\n  a\nb"
text = """
  $name starts
    \ttab and \
    joined
  $(n)"""
println(repr(text)) # expect: "w starts\n  \ttab and joined\n3"
text = """
    deeper than the end
  """
println(repr(text)) # expect: "  deeper than the end\n"
text = "one \
        two
  three"
println(repr(text)) # expect: "one two\n  three"
println(repr("""""") * repr("")) # expect: """"
"A docstring."
documented(x) = x + 1
"""
Another, with $n in it.
"""
struct Documented
    "A field's."
    x::Int
end
"On the same line." other() = 2
"For a signature that is never called."
documented(x::Int)
println((documented(1), Documented(1), other())) # expect: (2, Documented(1), 2)
