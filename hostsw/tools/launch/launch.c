#include "tools/launch/launch.h"
#include "bus/sim/protocol.h"
#include "sim/ib/ib.h"
#include "sim/rtl/rtl_fabric.h"
#include "tools/command.h"
#include "tools/launch/keeper.h"
#include "tools/launch/supervise.h"
#include "util/error.h"
#include "util/macros.h"
#include "util/replace.h"
#include "weft.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const struct fabric {
    const char *name;
    sim_fabric_open *simulate; /* NULL for real hardware */
    bool is_rtl;               /* simulated, with links and waveforms */
    bool takes_plan;
} fabrics[] = {
    {"sim", sim_rtl_open, true, true}, {"ib-model", sim_ib_open, false, true},
    {"pcie", NULL, false, true},       {"serial", NULL, false, true},
    {"verbs", NULL, false, false},
};

enum { NAME_BYTES = 64 };

struct launch {
    const struct weft_launch_options *options;
    const struct fabric *fabric;
    const struct weft_plan *plan;
    struct weft_plan *own_plan;
    int plan_file;
    char plan_path[NAME_BYTES], boot_address[NAME_BYTES], sim_address[NAME_BYTES];
    char record_path[PATH_MAX];
};

static const struct fabric *find_fabric(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(fabrics); i++)
        if (strcmp(name ? name : "sim", fabrics[i].name) == 0)
            return &fabrics[i];
    return NULL;
}

bool weft_launch_is_simulated(const char *fabric)
{
    const struct fabric *found = find_fabric(fabric);

    return found && found->simulate;
}

int weft_launch_check_fabric(const char *fabric)
{
    if (find_fabric(fabric))
        return 0;
    return weft_fail(EINVAL, "there is no fabric '%s': use sim, ib-model, pcie, verbs or serial",
                     fabric);
}

static int check_options(const struct weft_launch_options *options, const struct fabric *fabric)
{
    if (!fabric->is_rtl &&
        (options->sim.faults || options->sim.trace_path || options->sim.pcie_card))
        return weft_fail(EINVAL, "--fault, --trace and --pcie-card need the fabric sim, not %s",
                         fabric->name);
    if (options->sim.trace_path && options->sim.pcie_card)
        return weft_fail(EINVAL, "--trace does not work with --pcie-card");
    if (!fabric->simulate && options->sim.profile)
        return weft_fail(EINVAL, "--profile needs a simulated fabric, not %s", fabric->name);
    return 0;
}

static int check_output(const struct weft_launch_options *options, const char *path)
{
    if (weft_same_file(path, options->plan_path) ||
        weft_same_file(path, options->planning.topology))
        return weft_fail(EINVAL, "the output %s would replace the input", path);
    return 0;
}

/* Makes the path absolute, since a process may change folder, and refuses it before the run. */
static int prepare_recording(struct launch *launch)
{
    const char *path = launch->options->record_path;
    char folder[PATH_MAX] = "";

    if (!path)
        return 0;
    if (*path != '/' && !getcwd(folder, sizeof folder))
        return weft_fail(errno, "cannot find the current folder: %m");
    if (snprintf(launch->record_path, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", path) >=
        PATH_MAX)
        return weft_fail(ENAMETOOLONG, "the path of the recording is too long");
    return weft_check_output(path);
}

/* The processes read a copy in memory: the very plan that was checked, with no file to remove. */
static int prepare_plan(struct launch *launch)
{
    const struct weft_launch_options *options = launch->options;
    int status = 0;

    if (!launch->fabric->takes_plan)
        return 0;
    if (options->plan_path)
        status = weft_plan_load_for(options->plan_path, options->nodes, &launch->own_plan);
    else if (!options->plan)
        status = weft_plan_make(&options->planning, options->nodes, NULL, &launch->own_plan);
    if (status)
        return status;
    launch->plan = launch->own_plan ? launch->own_plan : options->plan;
    launch->plan_file = memfd_create("weft-plan", MFD_CLOEXEC);
    if (launch->plan_file < 0)
        return weft_fail(errno, "cannot hold the plan: %m");
    snprintf(launch->plan_path, NAME_BYTES, "/proc/%d/fd/%d", getpid(), launch->plan_file);
    return weft_plan_save(launch->plan, launch->plan_path);
}

static int choose_addresses(struct launch *launch)
{
    uint64_t job;

    if (getrandom(&job, sizeof job, 0) < 0)
        return weft_fail(errno, "cannot name the job: %m");
    snprintf(launch->boot_address, NAME_BYTES, "weft-%016jx-launcher", (uintmax_t)job);
    if (launch->fabric->simulate)
        snprintf(launch->sim_address, NAME_BYTES, "weft-%016jx-simulator", (uintmax_t)job);
    return 0;
}

/* An empty value removes what an enclosing job has set. */
static bool export(const char *name, const char *value)
{
    return (*value ? setenv(name, value, 1) : unsetenv(name)) == 0;
}

static bool export_job(const struct launch *launch)
{
    char epoch[NAME_BYTES] = "";

    if (launch->fabric->simulate)
        snprintf(epoch, sizeof epoch, "%jd", (intmax_t)time(NULL));
    return export("WEFT_FABRIC", launch->fabric->name) && export("WEFT_PLAN", launch->plan_path) &&
           export("WEFT_RECORD", launch->record_path) &&
           export(WEFT_ENV_SIMULATOR, launch->sim_address) && export(WEFT_ENV_EPOCH, epoch);
}

/* Each node takes a few descriptors, and the usual soft limit is 1,024. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static void print_stats(const struct sim_stats *stats)
{
    fprintf(stderr,
            "weft: time_ns=%ju cycles=%ju clocked=%ju skipped=%ju handoffs=%ju packets=%ju "
            "faults=%ju\n",
            (uintmax_t)(stats->time_ps / SIM_PS_PER_NS), (uintmax_t)stats->cycles,
            (uintmax_t)stats->clocked_cycles, (uintmax_t)(stats->cycles - stats->clocked_cycles),
            (uintmax_t)stats->handoffs, (uintmax_t)stats->packets,
            (uintmax_t)stats->injected_faults);
}

static void conclude_simulation(const struct launch *launch, const struct sim *sim,
                                struct sim_stats *stats)
{
    sim_get_stats(sim, stats);
    if (!stats->repeatable)
        fputs("weft: this run's times are not repeatable: a process used threads, waited outside "
              "the library or was charged for its computing\n",
              stderr);
    if (launch->options->print_stats)
        print_stats(stats);
}

/* The keeper is forked before the simulator is built, so that the nodes' forks copy little. */
static int run_with_keeper(const struct launch *launch, const struct keeper_job *kept, int signals,
                           struct sim_stats *stats)
{
    struct supervised_job job = {
        .program = kept->argv[0], .nodes = kept->nodes, .signals = signals};
    int ends[2], status;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        weft_set_error("cannot start the job: %m");
        return weft_report_error(WEFT_EXIT_FAILED);
    }
    fflush(NULL);
    pid_t keeper = fork();
    if (keeper == 0) {
        close(ends[0]);
        if (export_job(launch))
            keeper_run(kept, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    job.keeper = ends[0];

    if (keeper < 0) {
        weft_set_error("cannot start the job: %m");
        status = weft_report_error(WEFT_EXIT_FAILED);
    } else if (launch->fabric->simulate && sim_open(&launch->options->sim, launch->fabric->simulate,
                                                    launch->plan, launch->sim_address, &job.sim)) {
        status = weft_report_error(WEFT_EXIT_BAD_INPUT);
    } else {
        status = supervise_job(&job);
    }
    /* The processes end before the simulator does, or each would complain of losing it. */
    close(job.keeper);
    if (keeper > 0)
        waitpid(keeper, NULL, 0);
    if (job.sim) {
        conclude_simulation(launch, job.sim, stats);
        sim_close(job.sim);
    }
    return status;
}

/* Signals wait while the job is cleared away, and then take their usual course. */
static int run_with_signals_held(const struct launch *launch, char *const argv[],
                                 struct sim_stats *stats)
{
    static const int enders[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct keeper_job kept = {.nodes = launch->options->is_starter ? 1 : launch->options->nodes,
                              .is_starter = launch->options->is_starter,
                              .argv = argv,
                              .address = launch->boot_address};
    struct sigaction action;
    sigset_t held;

    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(enders); i++)
        if (sigaction(enders[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, enders[i]);
    int signals = signalfd(-1, &held, SFD_CLOEXEC);
    if (signals < 0) {
        weft_set_error("cannot watch for signals: %m");
        return weft_report_error(WEFT_EXIT_FAILED);
    }
    sigprocmask(SIG_BLOCK, &held, &kept.signal_mask);
    int status = run_with_keeper(launch, &kept, signals, stats);
    close(signals);
    sigprocmask(SIG_SETMASK, &kept.signal_mask, NULL);
    return status;
}

int weft_launch(const struct weft_launch_options *options, char *const argv[],
                struct sim_stats *stats)
{
    struct launch launch = {
        .options = options, .fabric = find_fabric(options->fabric), .plan_file = -1};
    struct sim_stats counted = {0};
    int status;

    raise_descriptor_limit();
    if (weft_launch_check_fabric(options->fabric) || check_options(options, launch.fabric) ||
        check_output(options, options->record_path) ||
        check_output(options, options->sim.trace_path) || prepare_recording(&launch) ||
        prepare_plan(&launch) || choose_addresses(&launch))
        status = weft_report_error(WEFT_EXIT_BAD_INPUT);
    else
        status = run_with_signals_held(&launch, argv, &counted);
    if (launch.plan_file >= 0)
        close(launch.plan_file);
    weft_plan_free(launch.own_plan);
    if (stats)
        *stats = counted;
    return status;
}
