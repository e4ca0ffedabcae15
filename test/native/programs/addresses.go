package main

import (
	"fmt"
	"regexp"
)

func isAddress(text string) bool {
	pattern := regexp.MustCompile(`^[a-z0-9._]+@[a-z]+\.(com|org|net)$`) // fault in main.isAddress, calling regexp.MustCompile
	return pattern.MatchString(text)
}

func main() {
	count := 0
	for i := 0; i < 30000; i++ {
		if isAddress(fmt.Sprintf("user%d@example.org", i)) {
			count++
		}
	}
	fmt.Println(count)
}
