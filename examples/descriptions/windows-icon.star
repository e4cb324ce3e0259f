format("windows-icon", "Windows icon", magic=b"\0\0\1\0", names="*.ico")

def read(f):
    f.skip(4)
    for _ in range(f.u16("count")):
        width, height = f.u8("width") or 256, f.u8("height") or 256
        f.skip(4)
        depth, size, offset = f.u16("depth"), f.u32("size"), f.u32("offset")
        member(f.at(offset, size), "%dx%dx%d" % (width, height, depth))
