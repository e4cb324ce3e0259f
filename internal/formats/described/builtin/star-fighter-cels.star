format("star-fighter-cels", "Star Fighter cels", names=["*.16", "*.32", "Game.*"], order="big", align=4)

LOAD_PALETTE = 0x00800000
PALETTE_ALONE = 64  # the size of an entry that is no cel

def is_flags(word):
    return word & 0xFF7FE05F == 0x3F2E4000

def fits(f):
    first = f.u32("offset")
    if first < 4 or first % 4 != 0 or first + 8 > f.size:
        return False
    return is_flags(f.at(first if f.name.endswith(".16") else first + 4).u32("flags"))

def read(f):
    # The first offset is also the table's length, and an entry runs to the next.
    first = f.u32("offset")
    offsets = [first] + [f.u32("offset") for _ in range(first // 4 - 1)] + [f.size]
    for start, end in zip(offsets, offsets[1:]):
        entry = f.at(start, end=end)
        if entry.size == PALETTE_ALONE and not is_flags(entry.at(4).u32("flags")):
            palette(entry, "rgb555")
            continue
        if not f.name.endswith(".16"):
            entry.u32("size and blend" if f.name.endswith(".32") else "PIXC bits")
        flags = entry.u32("flags")
        if f.name.endswith((".16", ".32")):
            colors = entry.take(2 * 16)
        else:
            colors = entry.take(2 * 32) if flags & LOAD_PALETTE else None
        cel(entry.take(), flags, colors)
