format("minecraft-region", "Minecraft region", names=["r.*.mca", "r.*.mcr"], order="big")

SECTOR = 4096
CODECS = {1: "gzip", 2: "zlib", 3: None}

def read(f):
    for n in range(1024):
        sector, count = f.u24("sector"), f.u8("sectors")
        if count:
            sectors = f.at(sector * SECTOR, count * SECTOR)
            length, method = sectors.u32("length"), sectors.u8("method")
            member(sectors.take(length - 1), "%d.%d.nbt" % (n % 32, n // 32), CODECS[method])
