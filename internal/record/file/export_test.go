package file

// ReadHistory is OpenHistory with a size of the test's choosing.
var ReadHistory = readHistory
