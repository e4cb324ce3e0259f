package format

// UnknownOption belongs to each format that writes files of which it does not understand every field.
var UnknownOption = Option{Key: "unknown", Help: "when writing, whether bytes that may be a checksum or a size may stay as they are",
	Default: "refuse", Choices: []string{"refuse", "keep"}, ForWriting: true}
