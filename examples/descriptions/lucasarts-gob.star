format("lucasarts-gob", "LucasArts GOB", magic="GOB\n")

def read(f):
    f.skip(4)
    f.goto(f.u32("table offset"))
    for _ in range(f.u32("count")):
        offset, size = f.u32("offset"), f.u32("size")
        member(f.at(offset, size), f.string("name", 13))
