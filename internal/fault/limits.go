package fault

// Limits bounds what a file may ask for.
type Limits struct {
	Nesting     int   // containers inside containers
	FolderDepth int   // folders inside one container
	Members     int   // members of one container
	FrameSide   int   // width or height of a picture
	MemberBytes int64 // one member, or one decoded asset, in memory
	Expansion   int64 // a container's members, as a multiple of its size
}

// DefaultLimits returns the limits that hold unless the user raises them.
func DefaultLimits() Limits {
	return Limits{Nesting: 16, FolderDepth: 64, Members: 1_000_000, FrameSide: 16384, MemberBytes: 1 << 30, Expansion: 1000}
}

// Times returns every limit multiplied by n.
func (l Limits) Times(n int) Limits {
	l.Nesting *= n
	l.FolderDepth *= n
	l.Members *= n
	l.FrameSide *= n
	l.MemberBytes *= int64(n)
	l.Expansion *= int64(n)
	return l
}

// Unpacked returns how many bytes the members of a container of this size may add up to.
func (l Limits) Unpacked(size int64) int64 { return max(size*l.Expansion, l.MemberBytes) }

// Playable returns the weight that a sound or a movie in a file of this size may have.
func (l Limits) Playable(size int64) int64 { return size*l.Expansion + l.MemberBytes/8 }

// CheckPaths refuses members whose paths take too much memory, as one long folder name above many files does.
func (l Limits) CheckPaths(bytes int64) error {
	if bytes > l.MemberBytes/8 {
		return OverLimit("its members' paths add up to more than %d bytes", l.MemberBytes/8)
	}
	return nil
}

// CheckMembers refuses a container of too many members.
func (l Limits) CheckMembers(count int) error {
	if count > l.Members {
		return OverLimit("more than %d members", l.Members)
	}
	return nil
}

// CheckMemory refuses to hold size bytes of the named thing in memory.
func (l Limits) CheckMemory(what string, size int64) error {
	if size > l.MemberBytes {
		return OverLimit("%s takes %d bytes of memory, and the limit is %d", what, size, l.MemberBytes)
	}
	return nil
}

// CheckFrame refuses a picture that is empty or too large.
func (l Limits) CheckFrame(width, height int) error {
	switch {
	case width <= 0 || height <= 0:
		return Damaged("a picture of %d x %d pixels", width, height)
	case width > l.FrameSide || height > l.FrameSide:
		return OverLimit("a picture of %d x %d pixels, and the limit is %d a side", width, height, l.FrameSide)
	}
	return nil
}

// A PixelBudget stops a small file from claiming huge or countless frames,
// which run-length formats can do in a few bytes.
type PixelBudget struct {
	limits      Limits
	total, used int64
}

// PixelBudget returns the budget for all frames that a file of this size decodes to at once.
func (l Limits) PixelBudget(size int64) *PixelBudget {
	const free = 4096 // so that the smallest file may still be a blank 2048 x 2000 screen
	return &PixelBudget{limits: l, total: min((size+free)*l.Expansion, l.MemberBytes/4)}
}

// Take accounts for one frame. Call it before allocating the frame.
func (b *PixelBudget) Take(width, height int) error {
	if err := b.limits.CheckFrame(width, height); err != nil {
		return err
	}
	b.used += int64(width) * int64(height)
	if b.used > b.total {
		return OverLimit("a frame of %d x %d takes the file past %d pixels, the most that its size allows", width, height, b.total)
	}
	return nil
}
