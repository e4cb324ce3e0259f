format("gta-img", "GTA San Andreas IMG", magic="VER2")

SECTOR = 2048

def read(f):
    f.skip(4)
    for _ in range(f.u32("count")):
        sector, count = f.u32("sector"), f.u16("sectors")
        f.skip(2)
        member(f.at(sector * SECTOR, count * SECTOR), f.string("name", 24))
