# @printf and @sprintf.
check(values...) = println(join(map(repr, values), "  "))

using Printf
@printf("%d|%5d|%-5d|%05d|%+d|% d|%.3d|\n", 1, 42, 42, -42, 7, 7, 5) # expect: 1|   42|42   |-0042|+7| 7|005|
@printf("%f|%.2f|%8.3f|%-8.1f|%08.2f|%+.0f|%e|%.2E|%g|%g|%g\n", 1.5, 2.675, π, 2.25, -3.14159, 2.5, 12345.678, 0.00012, 1e6, 0.0001, 100)
# expect: 1.500000|2.67|   3.142|2.2     |-0003.14|+2|1.234568e+04|1.20E-04|1e+06|0.0001|100
@printf("%s|%6s|%-6s|%.2s|%c|%3c|%s|%s|%s|%%\n", "é", "añ", :b, "abc", 'x', '€', 1.5, [1, 2], nothing)
# expect: é|    añ|b     |ab|x|  €|1.5|[1, 2]|nothing|%
@printf("%x|%X|%#x|%o|%08x|%x|%u|%ld|%i\n", 255, 255, 255, 8, 0xbeef, -255, 3, typemin(Int), true)
# expect: ff|FF|0xff|10|0000beef|-ff|3|-9223372036854775808|1
@printf("%f|%5.1f|%+f|%d|%d|%.1f|%*d|%.*f\n", NaN, Inf, Inf, 3.0, 2.7, 3, 4, 1, 2, 0.125)
# expect: NaN|  Inf|+Inf|3|3|3.0|   1|0.12
@printf(stdout, "%s\n", @sprintf("%6.2f%%", 99.5)) # expect:  99.50%
check(try @sprintf("%d", "text") catch; :refused end) # expect: :refused
