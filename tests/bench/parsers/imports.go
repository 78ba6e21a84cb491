// For each path on standard input, prints "PATH<tab>MODULE" for what Go's parser finds imported.
package main

import (
	"bufio"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"strconv"
)

func main() {
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		file, _ := parser.ParseFile(token.NewFileSet(), paths.Text(), nil, parser.ImportsOnly)
		for _, spec := range file.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			fmt.Printf("%s\t%s\n", paths.Text(), name)
		}
	}
}
