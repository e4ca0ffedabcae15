println(sum(sqrt(i) for i in 1:5_000_000))
