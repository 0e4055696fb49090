# The jobs that test_core.sh and the core's section of make bench run.

$(BUILD)/verif/core/scenarios: $(call objects,verif/core/scenarios.c verif/core/budget.c) $(LIBWEFT)
	$(link)

$(BUILD)/verif/core/speed: $(call objects,verif/core/speed.c) $(LIBWEFT)
	$(link)

test-programs: $(BUILD)/verif/core/scenarios $(BUILD)/verif/core/speed
figures-need-calls: $(BUILD)/verif/core/speed
