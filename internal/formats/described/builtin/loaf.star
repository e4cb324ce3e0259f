format("loaf", "Escape from Monster Manor cels", magic=b"LOAF\0\0\0\2", order="big", align=4)

ANIMATION = 0xFFFFFFFF  # in place of a cel's number

def read(f):
    f.string("tag", 4)
    f.u32("version")
    images = [(f.u32("cel"), f.u32("palette"), f.u32("PIXC")) for _ in range(f.u32("images"))]
    records = [f.take(24) for _ in range(f.u32("cels"))]
    words = [[r.u32(name) for name in ("flags", "PRE0", "PRE1", "width", "height")] for r in records]
    pixels = [f.take(r.u32("size")) for r in records]
    count = f.u32("palettes")
    colors = f.take(f.u32("bytes of colours"))
    palettes = [colors.take(2 * f.u32("entries")) for _ in range(count)]

    # Many images differ only in how they are blended, so each cel is given once with each of its palettes.
    looks = [{} for _ in records]
    for number, index, pixc in images:
        if number != ANIMATION:
            check(number < len(records), "an image names a cel that is not there")
            looks[number].setdefault(index, pixc)
    for n, (flags, pre0, pre1, width, height) in enumerate(words):
        for k, (index, pixc) in enumerate(looks[n].items() or [(count, None)]):
            name = "0" * (4 - len(str(n))) + str(n) + ("-palette-%d" % index if k else "")
            cel(pixels[n], flags, palettes[index] if index < count else None, pre0, pre1, width, height, pixc, name)
