# A name that Julia has and the library lacks says so.
# lapse only
BitSet()
# expect error: `BitSet` not defined: it is part of Julia, but outside the subset
