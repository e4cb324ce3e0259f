# The offsets lie in another file, so a member can be replaced only by one that fits its place.
format("wolf-audio", "Wolfenstein 3D sounds and music", names="AUDIOT.*")

def read(f):
    index = beside(f.name.upper().replace("AUDIOT", "AUDIOHED"))
    offsets = [index.u32("offset") for _ in range(index.size // 4)]
    for n, (start, end) in enumerate(zip(offsets, offsets[1:])):
        if end > start:
            member(f.at(start, end=end), n)
