# make bench [FIGURES='NAME ...']: reproduces the figures in the docs. Each executable in this folder
# is a section. It runs from the top of the tree, with BUILD set and an empty folder for its leavings
# as $1, and prints Markdown tables, which a page of docs/ holds as they are. A section that runs more
# than `make` builds lists that in the prerequisites of figures-need-NAME.

SECTIONS := $(sort $(notdir $(shell find verif/figures -maxdepth 1 -type f -perm -u+x)))
FIGURES ?= $(SECTIONS)

.PHONY: bench $(SECTIONS:%=figures-need-%)
$(SECTIONS:%=figures-need-%): all
figures-need-%:
	@echo "make bench has no section '$*'; it has: $(SECTIONS)" >&2; exit 2

bench: $(FIGURES:%=figures-need-%)
	@for section in $(FIGURES); do \
		folder=$(BUILD)/bench/$$section && rm -rf "$$folder" && mkdir -p "$$folder" && \
		printf '\n## %s\n' "$$section" && BUILD=$(BUILD) verif/figures/$$section "$$folder" || exit; \
	done
