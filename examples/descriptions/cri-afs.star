format("cri-afs", "CRI AFS", magic=b"AFS\0")

def read(f):
    f.skip(4)
    for _ in range(f.u32("count")):
        member(f.at(f.u32("offset"), f.u32("size")))
    # The table of names is optional. Its span is made only so that its offset moves with it.
    f.at(f.u32("offset of the names"))
