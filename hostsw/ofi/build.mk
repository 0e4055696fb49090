# The libfabric provider. libfabric loads files named lib*-fi.so from FI_PROVIDER_PATH.

PACKAGES += libfabric-dev
PROVIDER := $(BUILD)/lib/libfabric/libweft-fi.so
$(PROVIDER): LDFLAGS += -shared -Wl,--version-script=hostsw/ofi/exports.map -Wl,-z,nodelete
$(PROVIDER): LDLIBS += -lfabric
$(PROVIDER): $(call objects,$(wildcard hostsw/ofi/*.c)) $(LIBWEFT) hostsw/ofi/exports.map
	$(link)

all: $(PROVIDER)
