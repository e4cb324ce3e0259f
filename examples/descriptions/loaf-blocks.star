# The pixel blocks as they are stored. The built-in loaf.star gives them as pictures.
format("loaf-blocks", "Escape from Monster Manor cels, as members", magic="LOAF", order="big", align=4)

def read(f):
    f.skip(8)
    f.skip(12 * f.u32("images"))
    records = [f.take(24) for _ in range(f.u32("cels"))]
    for record in records:
        member(f.take(record.at(20).u32("size")))
