// Turns the driver's commands into request packets, in order. A DMA command becomes one packet for
// each aligned 256-byte block of its source. See docs/formats.md, "NIC commands".
`default_nettype none
module weft_nic_commands (
  input  wire                   clk_i,
  input  wire                   rst_i,
  input  wire                   running_i,
  input  wire [15:0]            key_i,
  output logic                  idle_o,
  output logic                  busy_o,
  input  wire                   in_valid_i,
  output logic                  in_ready_o,
  input  wire [63:0]            in_data_i,

  input  wire                   slot_free_i,
  input  wire [3:0]             slot_i,
  output logic                  fill_o,
  input  wire                   fill_ready_i,
  output logic [4:0]            fill_word_o,
  output logic [63:0]           fill_data_o,
  output logic                  push_o,
  output weft_nic_pkg::packet_t packet_o,

  output logic                  access_valid_o,
  output weft_nic_pkg::access_t access_o,
  input  wire                   access_done_i
);
  localparam logic [2:0] Command = 3'd0, Address = 3'd1, Payload = 3'd2, Empty = 3'd3;
  localparam logic [2:0] Length = 3'd4, Local = 3'd5, Measure = 3'd6, Piece = 3'd7;
  // A long get asks no faster than the answers can come. Otherwise its requests would fill the
  // buffers on their way, and hold up other traffic.
  localparam logic [5:0] GetPauseCycles = 6'(weft_pkg::MaxPacketFlits - 2);

  logic [2:0] state_q;
  weft_pkg::command_t command_q;
  weft_pkg::address_flit_t remote_q, address;
  logic [47:0] local_q;   // a bus address or, for a get, a window and an offset
  logic [31:0] last_q;    // bytes still to send, less one
  logic [7:0] piece_last_q;
  logic [5:0] pause_q;
  logic [4:0] word_q;
  logic final_q;
  logic is_inline, is_put, taking, can_fill, last_word;
  logic [7:0] block_last;
  logic [8:0] piece_bytes;

  assign is_inline   = command_q.kind == weft_pkg::CommandKindInline;
  assign is_put      = command_q.kind == weft_pkg::CommandKindDmaPut;
  assign can_fill    = slot_free_i && fill_ready_i;
  assign last_word   = word_q == 5'(command_q.words - 6'd1);
  assign block_last  = is_put ? ~local_q[7:0] : ~remote_q.offset[7:0];
  assign piece_bytes = 9'(piece_last_q) + 9'd1;
  assign taking      = state_q != Empty && state_q != Measure && state_q != Piece;
  assign in_ready_o  = taking && (state_q != Payload || can_fill);
  assign busy_o      = state_q != Command;
  assign idle_o      = taking && !in_valid_i && (running_i || !busy_o);

  assign fill_o      = can_fill && (state_q == Payload ? in_valid_i : state_q == Piece && !is_put);
  assign fill_word_o = word_q;
  assign fill_data_o = is_inline ? in_data_i : 64'(local_q);

  assign access_valid_o     = state_q == Piece && is_put && slot_free_i;
  assign access_o.write     = 1'b0;
  assign access_o.addr      = local_q;
  assign access_o.last_byte = piece_last_q;
  assign access_o.skip      = '0;
  assign access_o.tag       = {weft_nic_pkg::ReaderRequests, slot_i};

  always_comb begin
    case (state_q)
      Payload: push_o = fill_o && last_word;
      Empty:   push_o = slot_free_i;
      Piece:   push_o = is_put ? access_done_i : fill_o;
      default: push_o = 1'b0;
    endcase

    address     = remote_q;
    address.key = key_i;
    if (!is_inline) address.last_byte = piece_last_q;

    packet_o.awaits_read = is_put;
    packet_o.route       = command_q.route;
    packet_o.op          = command_q.op;
    packet_o.detail      = is_put ? local_q[2:0] : command_q.detail;
    packet_o.chained     = command_q.chained;
    packet_o.address     = address;
    packet_o.tag         = command_q.tag;
    packet_o.counted     = command_q.counted && (is_inline || final_q);
    packet_o.first_word  = is_put ? local_q[7:3] : '0;
    if (is_put) packet_o.words = weft_nic_pkg::words_spanned(local_q[2:0], piece_last_q);
    else packet_o.words = is_inline ? 6'(word_q) + 6'(state_q == Payload) : 6'd1;
  end

  always_ff @(posedge clk_i) begin
    case (state_q)
      Command:
        if (in_valid_i) begin
          command_q <= in_data_i[weft_pkg::CommandBits-1:0];
          word_q    <= '0;
          pause_q   <= '0;
          state_q   <= Address;
        end
      Address:
        if (in_valid_i) begin
          remote_q <= in_data_i;
          state_q  <= !is_inline ? Length : command_q.words == '0 ? Empty : Payload;
        end
      Payload: begin
        if (fill_o) word_q <= word_q + 5'd1;
        if (push_o) state_q <= Command;
      end
      Empty: if (push_o) state_q <= Command;
      Length:
        if (in_valid_i) begin
          last_q  <= in_data_i[31:0] - 32'd1;
          state_q <= Local;
        end
      Local:
        if (in_valid_i) begin
          local_q <= in_data_i[47:0];
          state_q <= Measure;
        end
      Measure: begin
        final_q      <= last_q <= 32'(block_last);
        piece_last_q <= last_q <= 32'(block_last) ? last_q[7:0] : block_last;
        if (pause_q == '0) state_q <= Piece;
        else pause_q <= pause_q - 6'd1;
      end
      Piece: begin
        pause_q <= is_put ? '0 : GetPauseCycles;
        if (push_o) begin
          remote_q.offset   <= remote_q.offset + 36'(piece_bytes);
          local_q           <= local_q + 48'(piece_bytes);
          last_q            <= last_q - 32'(piece_bytes);
          command_q.chained <= 1'b1;
          state_q           <= final_q ? Command : Measure;
        end
      end
    endcase
    // A piece whose read may have left must reach the outbox, which then waits for its data.
    if (rst_i || (!running_i && state_q != Piece)) state_q <= Command;
  end
endmodule
