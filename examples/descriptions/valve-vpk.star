format("valve-vpk", "Valve pack, version 2, in one file", magic=b"\x34\x12\xAA\x55\2\0\0\0")

def read(f):
    f.skip(8)
    tree = f.at(28, f.u32("tree size"))
    data = f.at(28 + tree.size, f.u32("data size"))
    # Three nested lists, each of which an empty string ends.
    def each(what, visit, path):
        name = tree.string(what)
        while name:
            visit(path + [name.strip()])
            name = tree.string(what)
    def entry(path):
        ending, folder, name = path
        crc, preload, archive = tree.u32("CRC"), tree.u16("preload size"), tree.u16("archive")
        check(preload == 0 and archive == 0x7FFF, "the member is not in one piece in this file")
        offset, size, _ = tree.u32("offset"), tree.u32("size"), tree.u16("end mark")
        member(data.at(offset, size), "%s/%s.%s" % (folder, name, ending), crc32=crc)
    each("ending", lambda a: each("folder", lambda b: each("name", entry, b), a), [])
