# The entries as they are stored. The built-in star-fighter-cels.star gives them as pictures.
format("star-fighter-bank", "Star Fighter cels, as members", names="Game.*", order="big")

def fits(f):
    return f.u32("offset") < f.size

def read(f):
    first = f.u32("offset")
    offsets = [first] + [f.u32("offset") for _ in range(first // 4 - 1)] + [f.size]
    for start, end in zip(offsets, offsets[1:]):
        member(f.at(start, end=end))
