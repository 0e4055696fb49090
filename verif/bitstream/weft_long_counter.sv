// One long carry chain on a ULX3S: it meets a slow clock and misses a fast one.
`default_nettype none
module weft_long_counter #(
  parameter int unsigned ClockMhz = 50
) (
  input  wire  oscillator_i,
  output logic tx_o
);
  logic [127:0] count_q;
  logic clk, unused_clk, unused_locked;

  weft_ecp5_pll #(.OscillatorMhz(25), .ClockMhz(ClockMhz)) u_pll (
    .oscillator_i, .clk_o(clk), .host_clk_o(unused_clk), .locked_o(unused_locked)
  );

  always_ff @(posedge clk) count_q <= count_q + 1'b1;
  assign tx_o = count_q[127];
endmodule
