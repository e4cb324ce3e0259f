format("bioware-erf", "BioWare ERF", magic=["ERF V1.0", "MOD V1.0", "SAV V1.0", "HAK V1.0"])

def read(f):
    f.goto(16)
    count = f.u32("count")
    f.at(f.u32("offset of the strings"))
    keys, places = f.at(f.u32("offset of the keys")), f.at(f.u32("offset of the places"))
    for _ in range(count):
        name, _, kind = keys.string("name", 16), keys.u32("id"), keys.u16("type")
        keys.skip(2)
        member(f.at(places.u32("offset"), places.u32("size")), "%s.%d" % (name, kind))
