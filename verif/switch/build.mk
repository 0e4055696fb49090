$(call model,switch_core2,rtl/switch/weft_switch_core.sv,--assert -GPorts=3)
$(call model,switch_core18,rtl/switch/weft_switch_core.sv,-GPorts=19,-O0)
$(call testbench,verif/switch/test_core.c,switch_core)
$(call testbench,verif/switch/test_sizes.c,switch_core2)
$(call testbench,verif/switch/test_sizes.c,switch_core18)
$(patsubst %.c,$(BUILD)/%,$(wildcard verif/switch/test_*.c)): $(SWITCH_RIGS)

test-programs: $(BUILD)/verif/switch/speed
$(BUILD)/verif/switch/speed: LDLIBS += $(MODEL_LIBS)
$(BUILD)/verif/switch/speed: $(call objects,verif/switch/speed.c) $(SWITCH_RIGS) $(LIBPLANNER) $(LIBWEFT)
	$(link)

PACKAGES += time
figures-need-simulator: $(BUILD)/verif/switch/speed $(BUILD)/verif/sim/scenarios
