format("fallout-dat", "Fallout 2 archive", names="*.dat")

def fits(f):
    return f.size > 12 and f.at(f.size - 4).u32("file size") == f.size

def read(f):
    trailer = f.at(f.size - 8)
    length = trailer.u32("table length")
    check(trailer.u32("file size") == f.size)
    directory = f.at(f.size - 8 - length, length)
    for _ in range(directory.u32("count")):
        name = directory.string("name", directory.u32("name length"))
        codec = "zlib" if directory.u8("packed") else None
        size, stored, offset = directory.u32("size"), directory.u32("stored size"), directory.u32("offset")
        member(f.at(offset, stored), name, codec, size)
