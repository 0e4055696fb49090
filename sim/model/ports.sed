# Turns Verilator's two headers for a model, the top's and then the root's, into a C header that
# lists its ports and its clocks. @ stands for the model's name.
1i\
#pragma once\
#include "sim/model/model.h"\
#define RTL_PORTS_@(X) \\
s/^ *VL_(IN|OUT)(8|16|64)\(&(\w+),.*/    X(uint\2_t, \3) \\/p
s/^ *VL_(IN|OUT)W?\(&(\w+),.*/    X(uint32_t, \2) \\/p
/^class V\w+___024root final/i\
\
#define RTL_CLOCKS_@(X) \\
s/^ *CData.* (__Vtrigrprev__TOP__(\w*clk_i));/    X(\2, \1) \\/p
$a\
\
RTL_DECLARE(@)
