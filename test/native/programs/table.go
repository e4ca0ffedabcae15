package main

import (
	"fmt"
	"strconv"
)

type Table struct{ rows []int }

func (t *Table) Render() string {
	text := ""
	for _, row := range t.rows {
		line := strconv.Itoa(row) + "\n"
		text += line // fault in main.(*Table).Render, calling runtime.concatstring2
	}
	return text
}

func main() {
	table := &Table{}
	for i := 0; i < 25000; i++ {
		table.rows = append(table.rows, i*i)
	}
	fmt.Println(len(table.Render()))
}
