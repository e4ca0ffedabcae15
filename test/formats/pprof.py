"""Makes small pprof files, as another profiler or a forger would, and reads those that Lapse saves."""

import gzip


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


def take_varint(data, at):
    end = at
    while data[end] & 128:
        end += 1
    return sum((byte & 127) << 7 * place for place, byte in enumerate(data[at:end + 1])), end + 1


def fields_of(data):
    """For each field's number, a list of its values, which are numbers or bytes."""
    found, at = {}, 0
    while at < len(data):
        tag, at = take_varint(data, at)
        value, at = take_varint(data, at)
        if tag & 7 == 2:
            value, at = data[at:at + value], at + value
        found.setdefault(tag >> 3, []).append(value)
    return found


def unpack(fields, field):
    data, at = b"".join(fields.get(field, [])), 0
    while at < len(data):
        value, at = take_varint(data, at)
        yield value


def samples_in(path):
    """Yields each sample's frames from the root, as `name file:line`, its last value, and its labels that are text."""
    profile = fields_of(gzip.decompress(path.read_bytes()))
    strings = [string.decode() for string in profile[6]]
    functions, locations = ({item[1][0]: item for item in map(fields_of, profile.get(table, []))} for table in (5, 4))

    def text(fields, field):
        return strings[fields.get(field, [0])[0]]

    def frame(line):
        function = functions[line[1][0]]
        return f"{text(function, 2)} {text(function, 4)}:{line.get(2, [0])[0]}"

    for sample in map(fields_of, profile[2]):
        frames = [frame(fields_of(line)) for location in unpack(sample, 1) for line in locations[location][4]]
        labels = {text(label, 1): text(label, 2) for label in map(fields_of, sample.get(3, []))}
        yield frames[::-1], list(unpack(sample, 2))[-1], labels
