// Writes the profiles of Go's own runtime into the working directory.
package main

import (
	"net/http/httptest"
	served "net/http/pprof"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

var kept [][]byte

func mix(x int) int { return x*31 + x%1000003 }

//go:noinline
func spin(rounds int) (x int) {
	for i := 0; i < rounds; i++ {
		x = mix(x + i)
	}
	return
}

//go:noinline
func hoard() {
	for i := 0; i < 3000; i++ {
		if block := make([]byte, 8192+i); i%3 == 0 {
			kept = append(kept, block)
		}
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func create(name string) *os.File {
	file, err := os.Create(name + ".pb.gz")
	check(err)
	return file
}

// Writes the change in the heap over two seconds in which what was kept is freed.
func writeInterval() {
	go func() {
		time.Sleep(300 * time.Millisecond)
		hoard()
		kept = nil
		runtime.GC()
		runtime.GC()
	}()
	response := httptest.NewRecorder()
	served.Handler("heap").ServeHTTP(response, httptest.NewRequest("GET", "/?seconds=2", nil))
	_, err := response.Body.WriteTo(create("interval"))
	check(err)
}

func main() {
	runtime.SetBlockProfileRate(1)
	check(pprof.StartCPUProfile(create("cpu")))
	spin(100_000_000)
	hoard()
	pprof.StopCPUProfile()
	<-time.After(20 * time.Millisecond)
	runtime.GC()
	for _, name := range []string{"heap", "allocs", "block", "goroutine", "mutex"} {
		check(pprof.Lookup(name).WriteTo(create(name), 0))
	}
	writeInterval()
}
