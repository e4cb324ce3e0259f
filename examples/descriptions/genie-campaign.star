format("genie-campaign", "Age of Empires campaign", magic="1.00", names=["*.cpn", "*.cpx"])

def read(f):
    f.skip(4)
    fact("campaign", f.string("campaign", 256, "windows-1252"))
    for _ in range(f.u32("count")):
        size, offset = f.u32("size"), f.u32("offset")
        f.string("title", 255)
        member(f.at(offset, size), f.string("file name", 257, "windows-1252"))
