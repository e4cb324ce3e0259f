format("quake3-bsp", "Quake 3 map", magic=b"IBSP\x2E\0\0\0")

LUMPS = """entities shaders planes nodes leaves leaf-faces leaf-brushes models brushes brush-sides
    vertices indices fogs faces lightmaps light-grid visibility""".split()

def read(f):
    f.skip(8)
    for name in LUMPS:
        lump = f.at(f.u32("offset"), f.u32("size"))
        if lump.size:
            member(lump, name)
