"""Makes small pprof files, as another profiler or a forger would."""


def varint(value):
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def number(field, value):
    return varint(field << 3) + varint(value)


def message(field, content):
    return varint(field << 3 | 2) + varint(len(content)) + content


def pprof(types, rows, period=("", "", 0), file="", source_hash=None):
    """Each row is a stack, written as in collapsed stacks, and its values. Every function is at line 1 of `file`."""
    strings = [""]

    def string(text):
        if text not in strings:
            strings.append(text)
        return strings.index(text)

    def value_type(name, unit):
        return number(1, string(name)) + number(2, string(unit))

    out = b"".join(message(1, value_type(*kind)) for kind in types)
    out += message(11, value_type(*period[:2])) + number(12, period[2])
    ids = {}
    for stack, *values in rows:
        out += message(2, b"".join(number(1, ids.setdefault(name, len(ids) + 1)) for name in stack.split(";")[::-1])
                       + b"".join(number(2, value) for value in values))
    for name, index in ids.items():
        out += message(4, number(1, index) + message(4, number(1, index) + number(2, bool(file))))
        out += message(5, number(1, index) + number(2, string(name)) + number(4, string(file)))
    if source_hash:
        out += message(1902, number(1, string(file)) + message(3, source_hash))
    return out + b"".join(message(6, text.encode()) for text in strings)
