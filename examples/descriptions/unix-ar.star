format("unix-ar", "Unix archive", magic="!<arch>\n")

def read(f):
    f.skip(8)
    while f.left:
        name = f.string("name", 16).strip()
        f.skip(32)
        size = f.digits("size", 10)
        check(f.string("end mark", 2) == "`\n", "the header has no end mark")
        if name == "/":
            unknown("the offsets in the table of symbols, which ranlib writes")
        member(f.take(size), {"/": "symbols", "//": "long names"}.get(name, name.strip("/")))
        f.align(2)
