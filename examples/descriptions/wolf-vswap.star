format("wolf-vswap", "Wolfenstein 3D walls, sprites and sounds", names="VSWAP.*")

def read(f):
    count, _, _ = f.u16("count"), f.u16("first sprite"), f.u16("first sound")
    offsets = [f.u32("offset") for _ in range(count)]
    for n, offset in enumerate(offsets):
        size = f.u16("size")
        if offset:
            member(f.at(offset, size), n)
