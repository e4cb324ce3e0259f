format("manor-font", "Escape from Monster Manor font", magic=b"\0\0\2\0", order="big", align=4)

BLANK = 0x200  # the glyph of every code that has none, right after the table
PACKED = 0x200

def fits(f):
    if f.size <= BLANK:
        return False
    offsets = [f.u32("offset") for _ in range(128)]
    if offsets[:32] != [BLANK] * 32 or offsets[ord("A")] == BLANK:
        return False
    # Each glyph opens with a preamble, which has only a row count and a depth of 1 or 4 bits.
    return all([BLANK <= at and at + 4 <= f.size and f.at(at).u32("PRE0") & 0x3FFF003D == 1 for at in offsets])

def read(f):
    offsets = [f.u32("offset") for _ in range(128)]
    starts = sorted(offsets) + [f.size]
    ends = {start: end for start, end in zip(starts, starts[1:])}
    for code, start in enumerate(offsets):
        if start != BLANK:
            # Each stored row is a column of the letter. The program holds the palette.
            cel(f.at(start, end=ends[start]), PACKED, name=code)
