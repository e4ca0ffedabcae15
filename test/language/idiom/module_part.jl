# Included by modules.jl.
from_part() = secret()
