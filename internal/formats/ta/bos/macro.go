package bos

type macro struct {
	body       []token
	parameters map[string]int // nil if it takes no parentheses
	expanding  bool
}

// parseMacro reads what follows the name in a #define.
func parseMacro(name token, rest []token) (*macro, error) {
	if len(rest) == 0 || rest[0].text != "(" || rest[0].spaced {
		return &macro{body: rest}, nil
	}
	m := &macro{parameters: map[string]int{}}
	if len(rest) > 1 && rest[1].text == ")" {
		m.body = rest[2:]
		return m, nil
	}
	for rest = rest[1:]; len(rest) > 1 && rest[0].kind == word; rest = rest[2:] {
		if _, twice := m.parameters[rest[0].text]; twice {
			break
		}
		m.parameters[rest[0].text] = len(m.parameters)
		if rest[1].text == ")" {
			m.body = rest[2:]
			return m, nil
		} else if rest[1].text != "," {
			break
		}
	}
	return nil, name.mistake("the parameters of %v must be different names, between commas and in parentheses", name)
}

// expand appends tokens to out, with each macro replaced.
func (p *preprocessor) expand(out, tokens []token) (_ []token, err error) {
	for len(tokens) > 0 {
		t := tokens[0]
		tokens = tokens[1:]
		var m *macro
		if t.kind == word && !t.final {
			m = p.macros[t.text]
		}
		called := len(tokens) > 0 && tokens[0].text == "("
		if m == nil || m.expanding || m.parameters != nil && !called {
			t.final = t.final || m != nil && m.expanding
			out = append(out, t)
			continue
		}
		if out, tokens, err = p.replace(out, t, m, tokens); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// replace appends what one use of a macro stands for, and returns the tokens after its arguments.
func (p *preprocessor) replace(out []token, name token, m *macro, after []token) (_, rest []token, err error) {
	p.used.nesting++
	defer func() { p.used.nesting-- }()
	if p.used.nesting > p.most.nesting {
		return nil, nil, name.overLimit("macros are nested more than %d deep", p.most.nesting)
	}
	var arguments [][]token
	if m.parameters != nil {
		if arguments, after, err = p.arguments(name, m, after); err != nil {
			return nil, nil, err
		}
	}
	body := make([]token, 0, len(m.body))
	for _, t := range m.body {
		t.position = name.position
		stands := []token{t}
		if n, isParameter := m.parameters[t.text]; isParameter {
			stands = arguments[n]
		}
		if err := p.spend(1+len(stands), name.position); err != nil {
			return nil, nil, err
		}
		body = append(body, stands...)
	}
	before := len(out)
	m.expanding = true
	out, err = p.expand(out, body)
	m.expanding = false
	if last := len(out) - 1; last >= before && len(after) > 0 && after[0].text == "(" {
		// The body may end in the name of a macro whose arguments follow.
		if called := p.macros[out[last].text]; called != nil && called.parameters != nil && !called.expanding && !out[last].final {
			return p.replace(out[:last], out[last], called, after)
		}
	}
	return out, after, err
}

// arguments reads and expands the list in parentheses with which tokens start.
func (p *preprocessor) arguments(name token, m *macro, tokens []token) (arguments [][]token, rest []token, err error) {
	depth, start := 0, 1
	for i, t := range tokens {
		switch t.text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth > 1 || depth == 1 && t.text != "," {
			continue
		}
		if err := p.spend(1+i-start, name.position); err != nil {
			return nil, nil, err
		}
		if i > 1 || depth > 0 || len(m.parameters) > 0 {
			argument, err := p.expand(nil, tokens[start:i])
			if err != nil {
				return nil, nil, err
			}
			arguments = append(arguments, argument)
		}
		start = i + 1
		if depth > 0 {
			continue
		}
		if len(arguments) != len(m.parameters) {
			return nil, nil, name.mistake("%v takes %d arguments, not %d", name, len(m.parameters), len(arguments))
		}
		return arguments, tokens[start:], nil
	}
	return nil, nil, name.mistake("the arguments of %v have no closing parenthesis", name)
}
