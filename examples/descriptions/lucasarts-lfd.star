format("lucasarts-lfd", "LucasArts LFD", magic="RMAP")

def header(f):
    kind, name = f.string("type", 4), f.string("name", 8)
    return name + "." + kind, f.u32("size")

def read(f):
    _, length = header(f)
    listed = f.take(length)
    while listed.left:
        name, size = header(f)
        check(header(listed)[1] == size, "the map has another size")
        member(f.take(size), name)
