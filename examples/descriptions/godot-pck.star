format("godot-pck", "Godot 4 pack", magic=b"GDPC\2\0\0\0")

def read(f):
    unknown("the MD5 sum of each member")
    f.goto(24)
    files = f.at(f.u64("base of the offsets"))
    f.goto(96)
    for _ in range(f.u32("count")):
        name = f.string("name", f.u32("name length"))
        offset, size = f.u64("offset"), f.u64("size")
        f.bytes("MD5", 16)
        f.u32("flags")
        member(files.at(offset, size), name.removeprefix("res://"))
