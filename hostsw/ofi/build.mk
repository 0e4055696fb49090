# The libfabric provider. libfabric loads files named lib*-fi.so from FI_PROVIDER_PATH.

PACKAGES += libfabric-dev
PROVIDER := $(BUILD)/lib/libfabric/libweft-fi.so
$(PROVIDER): LDFLAGS += -shared -Wl,--version-script=hostsw/ofi/exports.map -Wl,-z,nodelete
$(PROVIDER): LDLIBS += -lfabric
$(PROVIDER): $(call objects,$(wildcard hostsw/ofi/*.c)) $(LIBWEFT) hostsw/ofi/exports.map
	$(link)

all: $(PROVIDER)

# $(call uses_mpi,SOURCES): these include Open MPI's headers.
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I ompi-c))
MPI_LIBS = $(shell pkg-config --libs ompi-c)
uses_mpi = $(eval $(call objects,$1) $(1:%=build/lint/%.ok): private CPPFLAGS += $$(MPI_INCLUDES))
