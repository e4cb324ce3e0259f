format("gta-col", "GTA III collision archive", magic="COLL")

def read(f):
    while f.left >= 8 and f.string("tag", 4) == "COLL":
        model = f.take(f.u32("size"))
        member(model, model.string("name", 22))
