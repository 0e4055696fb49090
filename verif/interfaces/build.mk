# One program for each interface, which runs the same trials.

INTERFACES_ON_CORE := $(addprefix $(BUILD)/verif/interfaces/,core shmem fm dsm)
INTERFACE_PROGRAMS := $(INTERFACES_ON_CORE) $(BUILD)/verif/interfaces/mpi
$(INTERFACES_ON_CORE): $(call objects,verif/interfaces/on_core.c) $(LIBWEFT)
$(call uses_mpi,verif/interfaces/mpi.c)
$(BUILD)/verif/interfaces/mpi: private LDLIBS = $(MPI_LIBS)
$(INTERFACE_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(call objects,verif/interfaces/trial.c)
	$(link)
test-programs figures-need-interfaces: $(INTERFACE_PROGRAMS)
