// Each argument names a way in which Go moves between stacks, and is run for a third of a second.
package main

/*
void work_in_c(long rounds);
void call_back(void);
*/
import "C"
import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

var sink uint64
var kept []byte

func mix(h uint64, i int) uint64 { return (h^uint64(i))*1099511628211 + h>>29 }

//go:noinline
func leaf(n int) (h uint64) {
	for i := 0; i < n; i++ {
		h = mix(h, i)
	}
	return
}

//go:noinline
func middle(n int) uint64 { return leaf(n) + 1 }

//go:noinline
func descend(depth int) uint64 {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

// The descent moves the goroutine's stack while C is still in the call.
//
//export fromC
func fromC() { sink += descend(200) + middle(1000000) }

//go:noinline
func plain() { sink += middle(1000000) }

//go:noinline
func inC() { C.work_in_c(1000000) }

//go:noinline
func throughC() { C.call_back() }

//go:noinline
func onSystemStack() { runtime.Stack(kept, false) }

//go:noinline
func inKernelsCode() { sink += uint64(time.Now().UnixNano()) }

//go:noinline
func growing() {
	done := make(chan uint64)
	go func() { done <- descend(500) }()
	sink += <-done
}

//go:noinline
func signalled() { syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGUSR1) }

func usedTime() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

//go:noinline
func repeat(step func()) {
	for end := usedTime() + time.Second/3; usedTime() < end; {
		for i := 0; i < 50; i++ {
			step()
		}
	}
}

func main() {
	kept = make([]byte, 4096)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR1)
	steps := map[string]func(){"plain": plain, "inC": inC, "throughC": throughC, "onSystemStack": onSystemStack,
		"inKernelsCode": inKernelsCode, "growing": growing, "signalled": signalled}
	for _, name := range os.Args[1:] {
		repeat(steps[name])
	}
}
