package format

// FoundID is the id of the format that digs: it lists what can be found in a file that nobody has described.
// Each member's name starts with its offset, in eight or more hexadecimal digits. A Label says what of it is a guess.
const FoundID = "found"
