format("loaf", "Escape from Monster Manor cels", magic=b"LOAF\0\0\0\2", order="big", align=4)

ANIMATION = 0xFFFFFFFF  # in place of a cel's number

def read(f):
    f.skip(8)
    images = [(f.u32("cel"), f.u32("palette"), f.u32("PIXC")) for _ in range(f.u32("images"))]
    records = [f.take(24) for _ in range(f.u32("cels"))]
    words = [[r.u32(name) for name in ("flags", "PRE0", "PRE1", "width", "height")] for r in records]
    pixels = [f.take(r.u32("size")) for r in records]
    count = f.u32("palettes")
    colors = f.take(f.u32("bytes of colours"))
    palettes = [colors.take(2 * f.u32("entries")) for _ in range(count)]

    for n, (number, palette, pixc) in enumerate(images):
        if number != ANIMATION:
            check(number < len(pixels), "an image names a cel that is not there")
            flags, pre0, pre1, width, height = words[number]
            cel(pixels[number], flags, palettes[palette] if palette < count else None,
                pre0, pre1, width, height, pixc, name=n)
