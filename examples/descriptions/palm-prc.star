format("palm-prc", "Palm resource database", names="*.prc", order="big")

def read(f):
    f.goto(76)
    records = [(f.string("type", 4), f.u16("id"), f.u32("offset")) for _ in range(f.u16("count"))]
    ends = [offset for _, _, offset in records[1:]] + [f.size]
    for (kind, number, offset), end in zip(records, ends):
        member(f.at(offset, end=end), "%s.%d" % (kind, number))
