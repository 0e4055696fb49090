# Verilated modules, each as an archive and a header that C can use (see model.h).

PACKAGES += verilator
# COVERAGE=1 builds models that count the lines that they run.
MODELS ?= $(if $(COVERAGE),build/coverage/models,build/models)
INCLUDES += -I$(MODELS)
VERILATOR_ROOT_DIR = $(shell verilator --getenv VERILATOR_ROOT)
VERILATOR_INCLUDES = -isystem $(VERILATOR_ROOT_DIR)/include -isystem $(VERILATOR_ROOT_DIR)/include/vltstd
MODEL_CXXFLAGS = -std=c++17 $(VERILATOR_INCLUDES) -DVM_COVERAGE=$(if $(COVERAGE),1,0)
MODEL_RUNTIME := $(MODELS)/libverilated.a
# Generated files that are not worth optimising.
RUNS_ONCE := -E '__(Slow|Syms)'
MODEL_LIBS := -lstdc++ -lz -lm -pthread

$(MODELS)/runtime/%.o:
	$(call say,CXX,$*.cpp) mkdir -p $(@D) && $(CXX) $(MODEL_CXXFLAGS) -O1 -c -o $@ $(VERILATOR_ROOT_DIR)/include/$*.cpp

$(MODELS)/runtime/trace.o: sim/model/trace.cpp sim/model/trace.h
	$(call say,CXX,$<) mkdir -p $(@D) && $(CXX) $(MODEL_CXXFLAGS) -O1 -Wall -Wextra -Werror -I. -c -o $@ $<

$(MODEL_RUNTIME): $(patsubst %,$(MODELS)/runtime/%.o,trace verilated verilated_threads verilated_fst_c \
		$(if $(COVERAGE),verilated_cov))
	$(call say,AR,$@) rm -f $@ && $(AR) rcs $@ $^

# $(call model,NAME,TOP.sv,VERILATOR_FLAGS,OPTIMISATION) builds $(MODELS)/rtl_NAME.a and rtl_NAME.h.
# Verilator lists the files that it read, so that only their changes rebuild a model.
define model_rules
MODEL_HEADERS += $(MODELS)/rtl_$1.h
-include $(MODELS)/$1/sources.d
$(MODELS)/rtl_$1.h: $2 $(filter %.vlt,$3) $(RTL_PACKAGES) sim/model/ports.sed
	$$(call say,VERILATE,$1) rm -rf $(MODELS)/$1 && mkdir -p $(MODELS)/$1 && \
	verilator --cc -O3 --x-assign fast --x-initial fast --output-split 0 --prefix V$1 --Mdir $(MODELS)/$1 \
		$(if $(COVERAGE),--coverage-line) $3 $(RTL_SEARCH) -y $(dir $2) $(RTL_PACKAGES) $2 \
		--top-module $(basename $(notdir $2))
	@grep -oE '[^ ]+\.sv' $(MODELS)/$1/V$1__ver.d | grep -v '^/' | sort -u | \
		sed 's|.*|$$@: &\n&:|' > $(MODELS)/$1/sources.d
	@sed -nEf sim/model/ports.sed $(MODELS)/$1/V$1.h $(MODELS)/$1/V$1___024root.h | sed 's/@/$1/g' > $$@
$(MODELS)/rtl_$1.a: $(MODELS)/rtl_$1.h sim/model/model.cpp sim/model/model.h
	$$(call say,CXX,$1) cd $(MODELS)/$1 && ls V*.cpp | sed 's/.*/#include "&"/' > all.txt && \
	grep -v $(RUNS_ONCE) all.txt > hot.cpp && $$(CXX) $$(MODEL_CXXFLAGS) $(or $4,-O1) -w -c hot.cpp && \
	grep $(RUNS_ONCE) all.txt > cold.cpp && $$(CXX) $$(MODEL_CXXFLAGS) -O0 -w -c cold.cpp
	@$$(CXX) $$(MODEL_CXXFLAGS) -O2 -Wall -Wextra -Werror -I. -I$(MODELS) -isystem $(MODELS)/$1 -DMODEL=$1 \
		-DMODEL_TRACES=$(if $(findstring --trace,$3),1,0) -c -o $(MODELS)/$1/model.o sim/model/model.cpp
	@rm -f $$@ && $$(AR) rcs $$@ $(addprefix $(MODELS)/$1/,hot.o cold.o model.o)
endef
model = $(eval $(call model_rules,$1,$2,$3,$4))

# $(call uses_model,SOURCES,NAME): these C files include rtl_NAME.h.
uses_model = $(eval $(call objects,$1): $(MODELS)/rtl_$2.h)
