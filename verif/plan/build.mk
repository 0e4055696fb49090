# The planner's tests, and the program that they run on its plans.

PACKAGES += time
PLAN_PATTERNS := $(BUILD)/verif/plan/patterns
$(PLAN_PATTERNS): $(call objects,verif/plan/patterns.c) $(LIBWEFT)
	$(link)

$(patsubst %.c,$(BUILD)/%,$(wildcard verif/plan/test_*.c)): $(LIBPLANNER)
test-programs figures-need-replanning: $(PLAN_PATTERNS)
