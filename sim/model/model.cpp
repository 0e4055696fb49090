// Wraps the Verilated module MODEL for C. Compiled once for each model; see model.h.
#define PASTE_(a, b, c) a##b##c
#define PASTE(a, b, c) PASTE_(a, b, c)
#define QUOTE_(text) #text
#define QUOTE(text) QUOTE_(text)

// clang-format off
#include QUOTE(PASTE(V, MODEL, ).h)
#include QUOTE(PASTE(V, MODEL, ___024root).h)
#include QUOTE(PASTE(rtl_, MODEL, ).h)
// clang-format on

#if MODEL_TRACES
#include <verilated_fst_c.h>
#endif
#if VM_COVERAGE
#include <string>
#include <unistd.h>
#include <verilated_cov.h>
#endif

namespace
{
using Ports = PASTE(rtl_, MODEL, );

struct Instance : Ports {
    PASTE(V, MODEL, ) top;
    explicit Instance(const char *name) : Ports(), top(name)
    {
    }
};

Instance *instance_of(rtl_model *model)
{
    return static_cast<Instance *>(reinterpret_cast<Ports *>(model));
}

// Verilator finds an edge by a clock's level at the last evaluation. Lowering both saves the
// evaluation of the falling edge, at which nothing happens.
void pulse(rtl_model *model, uint8_t *clock)
{
    auto &top = instance_of(model)->top;
#define LOWER(port, last_level) top.rootp->port = top.rootp->last_level = 0;
    PASTE(RTL_CLOCKS_, MODEL, )(LOWER);
    *clock = 1;
    top.eval();
}

void destroy(rtl_model *model)
{
    instance_of(model)->top.final();
#if VM_COVERAGE
    // Verilator keeps one table for all live modules, so the first to end writes for them all.
    static unsigned serial;
    if (const char *folder = getenv("WEFT_COVERAGE_DIR")) {
        std::string file = std::string(folder) + "/" QUOTE(MODEL) "." + std::to_string(getpid()) +
                           "." + std::to_string(serial++) + ".dat";
        VerilatedCov::write(file.c_str());
    }
    VerilatedCov::clear();
#endif
    delete instance_of(model);
}
} // namespace

Ports *PASTE(rtl_, MODEL, _new)(const char *instance)
{
    // Else Verilator starts an idle thread for each core, and the caller could no longer fork.
    if (Verilated::threadContextp()->threads() != 1)
        Verilated::threadContextp()->threads(1);
#if MODEL_TRACES
    Verilated::traceEverOn(true);
#endif
    auto *self = new Instance(instance);
    self->model.eval = [](rtl_model *model) { instance_of(model)->top.eval(); };
    self->model.destroy = destroy;
    self->model.pulse = pulse;
#if MODEL_TRACES
    self->model.pulse = rtl_tick; // which leaves other clocks high, for the waveforms
    self->model.trace = [](rtl_model *model, void *file) {
        instance_of(model)->top.trace(static_cast<VerilatedFstC *>(file), 99);
    };
#endif
#define BIND(type, name) self->name = reinterpret_cast<type *>(&self->top.name);
    PASTE(RTL_PORTS_, MODEL, )(BIND);
    return self;
}
