format("nintendo-narc", "Nintendo DS archive", magic="NARC")

def chunk(f, tag):
    check(f.string("tag", 4) == tag, "the chunk is not " + tag)
    return f.take(f.u32("chunk size") - 8)

def read(f):
    f.goto(8)
    check(f.u32("file size") == f.size)
    f.goto(16)
    places, _, data = chunk(f, "BTAF"), chunk(f, "BTNF"), chunk(f, "GMIF")
    for _ in range(places.u32("count")):
        member(data.at(places.u32("start"), end=places.u32("end")))
