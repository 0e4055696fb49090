// Checks each packet against the key and the windows as it comes off the link, and gives its
// verdict with the tail. Nothing acts on a packet before that. See docs/nic.md, "Checks".
`default_nettype none
module weft_nic_receiver (
  input  wire                     clk_i,
  input  wire                     rst_i,
  input  wire                     running_i,
  input  wire [15:0]              key_i,

  input  wire                     rx_valid_i,
  input  wire                     rx_last_i,
  input  wire                     rx_vc_i,
  input  wire [63:0]              rx_data_i,

  output logic [3:0]              window_o,
  input  wire [47:12]             window_base_i,
  input  weft_pkg::window_limit_t window_limit_i,

  // What this flit is. The tail comes with work_o.
  output logic                    header_o,
  output logic                    payload_o,
  output logic                    tail_o,
  output weft_nic_pkg::work_t     work_o
);
  localparam logic [1:0] Head = 2'd0, Address = 2'd1, Payload = 2'd2;

  logic [1:0] state_q;
  weft_pkg::head_t head, head_q;
  weft_pkg::address_flit_t address, address_q;
  weft_pkg::tail_t tail;
  weft_pkg::window_limit_t limit_q;
  logic [47:12] base_q;
  logic [36:0] last_offset_q;
  logic [5:0] words_q, words_wanted_q;
  logic key_matches_q, shape_ok_q, outside_q, last_refused, chain_broken_q, is_request, heeded, good, unused_fields;
  logic [2:0] status;

  assign head          = rx_data_i;
  assign address       = rx_data_i;
  assign tail          = rx_data_i;
  assign unused_fields = ^{head, head_q, address_q, tail};
  assign window_o      = address.window;
  assign is_request    = rx_vc_i == weft_pkg::VcRequest;
  assign header_o      = rx_valid_i && !rx_last_i && state_q != Payload;
  assign payload_o     = rx_valid_i && !rx_last_i && state_q == Payload;
  assign tail_o        = rx_valid_i && rx_last_i;

  always_ff @(posedge clk_i) begin
    if (header_o && state_q == Head) begin
      head_q  <= head;
      words_q <= '0;
      state_q <= Address;
    end
    if (header_o && state_q == Address) begin
      address_q      <= address;
      base_q         <= window_base_i;
      limit_q        <= window_limit_i;
      last_offset_q  <= 37'(address.offset) + 37'(address.last_byte);
      key_matches_q  <= address.key == key_i;
      chain_broken_q <= head_q.chained && last_refused;
      state_q        <= Payload;
      case (head_q.op)
        weft_pkg::OpPut: begin
          words_wanted_q <= weft_nic_pkg::words_spanned(head_q.detail, address.last_byte);
          shape_ok_q     <= 1'b1;
        end
        weft_pkg::OpGet: begin
          words_wanted_q <= 6'd1;
          shape_ok_q     <= is_request && address.last_byte <= ~address.offset[7:0];
        end
        weft_pkg::OpAtomic, weft_pkg::OpFetch: begin
          words_wanted_q <= head_q.detail == weft_pkg::AmoCompareSwap ? 6'd3 : 6'd2;
          shape_ok_q     <= is_request && head_q.detail <= weft_pkg::AmoCompareSwap &&
                            (address.last_byte | 8'd4) == 8'd7 &&
                            (address.offset[2:0] & address.last_byte[2:0]) == '0;
        end
        default: shape_ok_q <= 1'b0;
      endcase
    end
    // A packet whose bounds matter has a payload, which leaves a cycle for comparing them.
    if (payload_o) begin
      words_q   <= words_q + 6'd1;
      outside_q <= last_offset_q >= limit_q.size_bytes;
    end
    if (tail_o || rst_i) state_q <= Head;
  end

  always_comb begin
    if (!key_matches_q) status = weft_pkg::StatusBadKey;
    else if (chain_broken_q) status = weft_pkg::StatusChainBroken;
    else if (head_q.op == weft_pkg::OpAck) status = head_q.detail;
    else if (!shape_ok_q || words_q != words_wanted_q) status = weft_pkg::StatusMalformed;
    else if (outside_q) status = weft_pkg::StatusOutOfWindow;
    else if (head_q.op != weft_pkg::OpGet && !limit_q.writable) status = weft_pkg::StatusReadOnly;
    else status = weft_pkg::StatusOk;

    // A response with another key answers a job that has ended.
    heeded = !tail.poison && state_q == Payload && running_i && (is_request || key_matches_q);
    good   = heeded && status == weft_pkg::StatusOk;

    work_o.is_put       = good && head_q.op == weft_pkg::OpPut;
    work_o.is_get       = good && head_q.op == weft_pkg::OpGet;
    work_o.is_atomic    = good && (head_q.op == weft_pkg::OpAtomic || head_q.op == weft_pkg::OpFetch);
    work_o.returns_data = good && (head_q.op == weft_pkg::OpGet || head_q.op == weft_pkg::OpFetch);
    work_o.answers      = heeded && (tail.counted || !good || work_o.returns_data);

    work_o.status    = status;
    work_o.detail    = head_q.detail;
    work_o.source    = head_q.source;
    work_o.key       = address_q.key;
    work_o.tag       = tail.tag;
    work_o.counted   = tail.counted;
    work_o.addr      = {base_q, 12'd0} + 48'(address_q.offset);
    work_o.last_byte = address_q.last_byte;
    work_o.words     = words_q;
  end

  // Needs no reset: a chain starts with an unchained packet, which writes its source's bit.
  weft_ram #(.Width(1), .Depth(weft_pkg::MaxNodes)) u_refused (
    .clk_i,
    .write_i(tail_o && is_request && heeded), .write_addr_i(head_q.source),
    .write_data_i(status != weft_pkg::StatusOk),
    .read_i(header_o && state_q == Head), .read_addr_i(head.source), .read_data_o(last_refused)
  );
endmodule
