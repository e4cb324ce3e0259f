package disasm

import "slices"

// IsUsed reports whether an instruction or a pointer refers to an address.
func (l *Listing) IsUsed(at uint32) bool { return len(l.uses[at]) > 0 }

// IsNumber reports whether the word at an address is a pointer, or is loaded or stored as a number.
func (l *Listing) IsNumber(at uint32) bool { return l.isPointer(at) || l.accessed[at] > 1 }

// Users names the functions that refer to an address: by themselves, through a pointer, or through a table of pointers.
func (l *Listing) Users(at uint32) (functions []string) {
	const mostSteps, mostUsers = 3, 256
	addresses, looked := []uint32{at}, 0
	for range mostSteps {
		var pointers []uint32
		for _, address := range addresses {
			for _, user := range l.uses[address] {
				looked++
				if looked > mostUsers {
					break
				}
				if b, ok := l.BlockAt(user); ok && l.IsCode(user) {
					functions = append(functions, b.Name)
				} else {
					pointers = append(pointers, l.tableOf(user))
				}
			}
		}
		addresses = pointers
	}
	slices.Sort(functions)
	return slices.Compact(functions)
}

// tableOf returns the address by which the program reaches a pointer: its own, or that of the pointers before it.
func (l *Listing) tableOf(pointer uint32) uint32 {
	const longest = 1024
	at := pointer
	for !l.IsUsed(at) && l.isPointer(at-4) && pointer-at < 4*longest {
		at -= 4
	}
	return at
}
