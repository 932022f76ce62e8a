/* The ways in which a process ends, forks and takes signals. Each starts with ten launches. */
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/app.h"

static struct app app;
static cl_event last;

static void launch_ten(void)
{
    if (!app.queue)
        app = app_open(0, 0);
    for (int i = 0; i < 10; i++)
        app_bump(&app, app.queue, i == 9 ? &last : NULL);
    CHECK(clFlush(app.queue));
}

static void finish_ten(void)
{
    launch_ten();
    CHECK(clFinish(app.queue));
}

static void CL_CALLBACK write_byte(cl_event event, cl_int status, void *fd)
{
    (void)event;
    REQUIRE(status == CL_COMPLETE && write(*(int *)fd, "", 1) == 1);
}

/* Learns that the launches are complete with no call that the layer could collect in. */
static void complete_ten_unseen(void)
{
    static int fds[2];
    char byte;

    REQUIRE(!pipe(fds));
    launch_ten();
    CHECK(clSetEventCallback(last, CL_COMPLETE, write_byte, &fds[1]));
    REQUIRE(read(fds[0], &byte, 1) == 1);
}

static void abort_after_finish(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
    finish_ten();
    abort();
}

static void exit_after_read(void)
{
    launch_ten();
    _exit(app_count(&app));
}

static void kill_after_wait(void)
{
    launch_ten();
    CHECK(clWaitForEvents(1, &last));
    raise(SIGKILL);
}

static void kill_after_polling(void)
{
    cl_int status;

    launch_ten();
    do
        CHECK(
            clGetEventInfo(last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
    while (status != CL_COMPLETE);
    raise(SIGKILL);
}

static void leave_one_waiting(void)
{
    finish_ten();

    cl_event gate = MAKE(clCreateUserEvent, app.context);

    CHECK(clEnqueueTask(app.queue, app.kernel, 1, &gate, NULL));
}

/* Registered before the first OpenCL call, so it runs after the layer's own handler. */
static void launch_at_exit(void)
{
    atexit(finish_ten);
    finish_ten();
}

static void run_child(void (*work)(void))
{
    int status;
    pid_t child = fork();

    if (!child) {
        work();
        exit(3);
    }
    REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 3);
}

static void nothing(void)
{
}

static void fork_idle_child(void)
{
    launch_ten();
    run_child(nothing);
    finish_ten();
}

/* Only a driver with no threads of its own can go on in a child. */
static void fork_working_child(void)
{
    launch_ten();
    REQUIRE(!chdir("/"));
    run_child(finish_ten);
    finish_ten();
}

/* Makes no call until the live log has reached standard error, which must be a file. */
static void wait_for_log(void)
{
    struct stat status = { 0 };

    complete_ten_unseen();
    for (int i = 0; i < 3000 && !status.st_size; i++) {
        app_sleep_ms(10);
        REQUIRE(!fstat(STDERR_FILENO, &status));
    }
    REQUIRE(status.st_size);
    CHECK(clFinish(app.queue));
    _exit(0);
}

static void lose_stderr_reader(void)
{
    int fds[2];

    REQUIRE(!pipe(fds) && dup2(fds[1], STDERR_FILENO) >= 0 && !close(fds[0]));
    finish_ten();
}

/* With the signal blocked here, a thread of the layer that took it would end the process. */
static void wait_for_signal(void)
{
    sigset_t signals;
    int taken;

    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    finish_ten();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    kill(getpid(), SIGUSR1);
    REQUIRE(!sigwait(&signals, &taken));
}

/* Not safe, but common. */
static void exit_with_7(int signal_number)
{
    (void)signal_number;
    exit(7);
}

static void exit_from_handler(void)
{
    finish_ten();
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = exit_with_7 }, NULL);
    for (;;)
        app_bump(&app, app.queue, NULL);
}

static void list_platforms(void)
{
    cl_uint count;

    CHECK(clGetPlatformIDs(0, NULL, &count));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        { "finish", finish_ten },
        { "return", complete_ten_unseen },
        { "abort", abort_after_finish },
        { "_exit", exit_after_read },
        { "kill", kill_after_wait },
        { "kill-after-polling", kill_after_polling },
        { "leave-one-waiting", leave_one_waiting },
        { "launch-at-exit", launch_at_exit },
        { "fork-idle-child", fork_idle_child },
        { "fork-working-child", fork_working_child },
        { "wait-for-log", wait_for_log },
        { "lose-stderr-reader", lose_stderr_reader },
        { "wait-for-signal", wait_for_signal },
        { "exit-from-handler", exit_from_handler },
        { "list-platforms", list_platforms },
        { 0 },
    };

    return app_main(argc, argv, scenarios);
}
