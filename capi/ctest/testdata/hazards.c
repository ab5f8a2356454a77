// hazards NAME tries what docs/c.md says of signals, fork and threads.
#define _GNU_SOURCE
#include "check.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

resmgr_device device;
resmgr_manager m;

static void *work(void *unused) {
	resmgr_buffer b;
	OK(resmgr_new_buffer(m, NEW(buffer_desc, .size = 4), NULL, 0, &b));
	OK(resmgr_write_buffer(m, b, 0, "four", 4));
	OK(resmgr_release(m, b));
	return unused;
}

static void crash(void) { *(volatile int *)(uintptr_t)getpagesize() = 1; }

static bool crash_in_source(void *user, void *into, size_t size, uint64_t offset) {
	(void)user, (void)into, (void)size, (void)offset;
	crash();
	return true;
}

static void report_crash(int signal) { _exit(signal == SIGSEGV ? 0 : 1); }

static volatile sig_atomic_t ticks;

// It takes more stack than a goroutine has to spare.
static void tick(int signal) {
	volatile char scratch[12 << 10];
	for (size_t i = 0; i < sizeof scratch; i += 8) scratch[i] = (char)signal;
	ticks++;
}

static uintptr_t main_stack;

// It ends the program once it finds itself on a stack of Go's, before that can do harm.
static void look_around(int signal) {
	uintptr_t here = (uintptr_t)&signal;
	if (gettid() == getpid() && (here > main_stack || here < main_stack - 8 * MiB)) _exit(0);
}

static void storm(void (*handler)(int), int flags) {
	main_stack = (uintptr_t)&flags;
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = flags | SA_RESTART}, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
	while (ticks < 1000) {
		work(NULL);
		OK(resmgr_flush(m));
	}
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void wait_for_signals(void) {
	sigset_t set;
	CHECK(!pthread_sigmask(SIG_BLOCK, NULL, &set) && sigisemptyset(&set));
	const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
	for (int i = 0, got; i < 4; i++) {
		sigaddset(&set, signals[i]);
		pthread_sigmask(SIG_BLOCK, &set, NULL);
		kill(getpid(), signals[i]);
		CHECK(!sigwait(&set, &got) && got == signals[i]);
	}
}

static void fork_and_exec(void) {
	int status;
	if (fork() == 0) {
		FAILS(resmgr_flush(m), FORKED, "exec");
		execlp("true", "true", NULL);
		_exit(1);
	}
	CHECK(wait(&status) > 0 && status == 0);
}

static int count_threads(void) {
	int count = -2; // . and ..
	DIR *tasks = opendir("/proc/self/task");
	while (readdir(tasks)) count++;
	closedir(tasks);
	return count;
}

static void small_threads(void) {
	pthread_t thread;
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	for (int i = 0; i < 300; i++) CHECK(!pthread_create(&thread, &small, work, NULL) && !pthread_join(thread, NULL));
	CHECK(count_threads() < 20);
}

static void on_fiber(void) {
	resmgr_buffer b;
	OK(resmgr_new_buffer(m, NEW(buffer_desc, .name = "of a fiber", .size = 4), NULL, 0, &b));
}

static void fibers(void) {
	static char stack[128 << 10];
	ucontext_t back, fiber;
	work(NULL);
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
	fiber.uc_link = &back;
	makecontext(&fiber, on_fiber, 0);
	swapcontext(&back, &fiber);
}

static void ignore(void *user, const char *text) { (void)user, (void)text; }

// The program's constructors can call, and the threads that they start must not inherit blocked signals.
__attribute__((constructor)) static void before_main(void) {
	sigset_t blocked;
	CHECK(!pthread_sigmask(SIG_BLOCK, NULL, &blocked) && !sigismember(&blocked, SIGTERM));
	OK(resmgr_open_device(NEW(device_options, .api = RESMGR_API_SIM), &device));
}

int main(int count, char **words) {
	const char *name = words[count - 1];
	int ends[2];
	resmgr_buffer b;
	OK(resmgr_new_manager(device, NEW(options, .on_report = ignore), &m));
	if (strstr(name, "handled")) signal(SIGSEGV, report_crash);
	work(NULL);
	if (strstr(name, "crash")) crash();
	if (strstr(name, "callback")) resmgr_new_buffer_from(m, NEW(buffer_desc, .size = 4), NEW(source, .read = crash_in_source), &b);
	if (strstr(name, "wild")) FAILS(resmgr_new_buffer(m, (void *)64, NULL, 0, &b), INTERNAL, "");
	if (!strcmp(name, "pipe")) CHECK(!pipe(ends) && !close(ends[0]) && write(ends[1], "x", 1));
	if (!strcmp(name, "terminate")) kill(getpid(), SIGTERM);
	if (!strcmp(name, "storm")) storm(tick, SA_ONSTACK);
	if (!strcmp(name, "storm-off-stack")) storm(look_around, 0);
	if (!strcmp(name, "sigwait")) wait_for_signals();
	if (!strcmp(name, "fork")) fork_and_exec();
	if (!strcmp(name, "threads")) small_threads();
	if (!strcmp(name, "fibers")) fibers();
	work(NULL);
	if (resmgr_close(m) == RESMGR_ERROR_LEAKED) puts(resmgr_last_error());
	puts("went on");
	return 0;
}
