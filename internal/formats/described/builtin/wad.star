format("wad", "Doom WAD", magic=["IWAD", "PWAD"])

def fits(f):
    f.skip(4)
    count, directory = f.u32("count"), f.u32("directory")
    return 12 <= directory and directory + 16 * count <= f.size

def read(f):
    f.skip(4)
    count = f.u32("count")
    f.goto(f.u32("directory"))
    for _ in range(count):
        offset, size = f.u32("offset"), f.u32("size")
        member(f.at(offset, size), f.string("name", 8).replace("\\", "^"))
