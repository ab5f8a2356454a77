// Go's threads start before main, and a signal for the process can go to any thread that does not block it. That would
// defeat a program that takes signals with sigwait or signalfd. So they are born with all blocked that Go allows.
#include <pthread.h>
#include <signal.h>

static sigset_t before;

// This runs before Go's constructor, to which the build gives the priority 102.
__attribute__((constructor(101))) static void block(void) {
	sigset_t all;
	sigfillset(&all);
	sigdelset(&all, SIGQUIT); // Go ends a crash with it, and would else wait for ten seconds
	pthread_sigmask(SIG_BLOCK, &all, &before);
}

// This runs after it, as the archive has Go's object first.
__attribute__((constructor)) static void restore(void) { pthread_sigmask(SIG_SETMASK, &before, NULL); }
