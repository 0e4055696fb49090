// Says what each flit is, in the cycle that it arrives, and never stalls. The head's fields and the
// address show a cycle after their flits, and hold at least until the packet's tail.
`default_nettype none
module weft_service_intake (
  input  wire         clk_i,
  input  wire         rst_i,
  input  wire         in_valid_i,
  input  wire         in_last_i,
  input  wire [63:0]  in_data_i,
  output logic        at_address_o,
  output logic        at_word_o,  // of the payload
  output logic        end_o,      // the tail of a packet that had an address flit
  output logic        runt_o,     // the tail of one that had none
  output logic        poison_o,   // with either
  output logic        between_o,  // no packet is under way
  output logic        is_manage_o,
  output logic        is_combine_o,
  output logic        is_result_o,
  output logic [2:0]  detail_o,
  output logic [63:0] address_o,
  output logic [5:0]  words_o     // payload words before this flit
);
  logic       before_address_q, after_address_q;
  logic [4:0] channel_and_op;

  assign channel_and_op = {in_data_i[weft_pkg::HeadVcLsb],
                           in_data_i[weft_pkg::HeadOpLsb+:weft_pkg::HeadOpBits]};
  assign at_address_o = in_valid_i && !in_last_i && before_address_q;
  assign at_word_o    = in_valid_i && !in_last_i && after_address_q;
  assign runt_o       = in_valid_i && in_last_i && before_address_q;
  assign end_o        = in_valid_i && in_last_i && after_address_q;
  assign poison_o     = in_data_i[weft_pkg::TailPoisonLsb];
  assign between_o    = !(in_valid_i || before_address_q || after_address_q);

  always_ff @(posedge clk_i) begin
    if (in_valid_i) begin
      before_address_q <= !in_last_i && !before_address_q && !after_address_q;
      after_address_q  <= !in_last_i && (before_address_q || after_address_q);
      if (after_address_q) begin
        words_o <= words_o + 1'b1;
      end else if (before_address_q) begin
        address_o <= in_data_i;
      end else begin
        is_manage_o  <= channel_and_op == {weft_pkg::VcRequest, weft_pkg::OpManage};
        is_combine_o <= channel_and_op == {weft_pkg::VcRequest, weft_pkg::OpCombine};
        is_result_o  <= channel_and_op == {weft_pkg::VcResponse, weft_pkg::OpResult};
        detail_o     <= in_data_i[weft_pkg::HeadDetailLsb+:weft_pkg::HeadDetailBits];
        words_o      <= '0;
      end
    end
    if (rst_i) {before_address_q, after_address_q} <= '0;
  end
endmodule
