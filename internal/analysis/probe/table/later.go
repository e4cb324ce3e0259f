package table

// laterSizes tries counted sizes behind another table, whose columns would use up the allowance of a scan before it got there.
func (s *search) laterSizes() {
	const fewest, longest = 8, 64
	for at := int64(0); at < min(s.index.size/4, 4*headWindow) && !s.stopped(); at += 4 {
		for _, big := range [...]bool{false, true} {
			count := s.index.number(at, field{width: 4, big: big})
			for stride := 4; stride <= longest && count >= fewest && count*int64(stride) < s.index.size/4; stride += 4 {
				r := rows{first: at + 4, stride: stride}
				for column := 0; column < stride; column += 4 {
					if f := (field{at: column, width: 4, big: big}); s.fillsTheRest(&r, f, int(count)) {
						s.layOut(columns{rows: &rows{first: r.at(0, column), stride: stride}, size: field{width: 4, big: big},
							unit: 1, sizeUnit: 1, align: 1}, cut{0, int(count)})
					}
				}
			}
		}
	}
}

// fillsTheRest reports whether a column of sizes adds up to nearly all that follows its table.
func (s *search) fillsTheRest(r *rows, f field, count int) bool {
	const smallest = 16
	rest := s.data.size - r.at(count, 0)
	left := rest
	for n := range count {
		size := s.cell(r, n, f)
		left -= size
		if size < smallest || left < 0 {
			return false
		}
		s.work--
	}
	return left < rest/20 && s.varies(r, f, 0)
}
