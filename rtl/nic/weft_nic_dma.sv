// Merges the NIC's accesses to host memory into one ordered stream. It shifts a write's data to its
// address, and cuts the write at each multiple of DmaWriteBytes.
//
// A client raises valid until its done. A writer always has its next word on data_i, and moves on
// at each take, of which there may be one more than it has words. The lowest client wins.
`default_nettype none
module weft_nic_dma #(
  parameter int unsigned Clients = 6
) (
  input  wire                                         clk_i,
  input  wire                                         rst_i,
  output logic                                        idle_o,
  input  wire [Clients-1:0]                           valid_i,
  input  wire [Clients*weft_nic_pkg::AccessBits-1:0]  access_i,
  input  wire [Clients*64-1:0]                        data_i,
  output logic [Clients-1:0]                          take_o,
  output logic [Clients-1:0]                          done_o,

  output logic                                        beat_valid_o,
  input  wire                                         beat_ready_i,
  output logic                                        beat_write_o,
  output logic                                        beat_last_o,
  output logic [47:0]                                 beat_addr_o,
  output logic [8:0]                                  beat_bytes_o,
  output logic [5:0]                                  beat_tag_o,
  output logic [63:0]                                 beat_data_o
);
  localparam int unsigned AccessBits = weft_nic_pkg::AccessBits;

  logic [Clients-1:0] owner_q, waiting, winner;
  logic [Clients-1:0] closing_q, brief;  // the owner, in its last step; those that need only one
  weft_nic_pkg::access_t offer, access;
  logic [63:0] data, previous_q;
  logic [47:0] addr_q;       // of the current cut
  logic [7:0] last_byte_q;   // from addr_q on
  logic [7:0] room_last;     // the last byte that this cut could hold
  logic [5:0] tag_q, words_q, words;
  logic [3:0] word_q;        // within DmaWriteBytes
  logic [2:0] shift_q, shift, unused_skip;
  logic write_q, priming_q, primes, busy, step, ends, loads;

  assign unused_skip = access.skip;

  assign busy       = owner_q != '0;
  assign step       = busy && beat_ready_i;
  assign ends       = closing_q != '0;
  assign loads      = !busy || (ends && beat_ready_i);
  assign room_last  = ~addr_q[7:0] & 8'(weft_pkg::DmaWriteBytes - 1);
  assign take_o     = beat_ready_i ? owner_q : '0;
  assign done_o     = beat_ready_i ? closing_q : '0;
  assign waiting    = valid_i & ~owner_q;
  assign idle_o     = !busy && !beat_valid_o && valid_i == '0;

  always_comb begin
    access = '0;
    words  = '0;
    shift  = '0;
    primes = 1'b0;
    data   = '0;
    for (int unsigned client = 0; client < Clients; client++) begin
      winner[client] = waiting[client] && (waiting & ~({Clients{1'b1}} << client)) == '0;
      offer          = access_i[AccessBits*client+:AccessBits];
      brief[client]  = !offer.write || (offer.last_byte <= {5'd0, ~offer.addr[2:0]} && offer.skip <= offer.addr[2:0]);
      if (winner[client]) begin
        access = access | offer;
        words  = words | weft_nic_pkg::words_spanned(offer.addr[2:0], offer.last_byte);
        shift  = shift | offer.addr[2:0] - offer.skip;
        // Data that moves down needs two words in hand before its first can leave.
        primes = primes | (offer.write && offer.skip > offer.addr[2:0]);
      end
      if (owner_q[client]) data = data | data_i[64*client+:64];
    end
  end

  always_ff @(posedge clk_i) begin
    if (beat_ready_i) beat_valid_o <= 1'b0;
    if (step) begin
      beat_valid_o <= !priming_q;
      beat_write_o <= write_q;
      beat_last_o  <= ends || &word_q;
      beat_tag_o   <= tag_q;
      beat_addr_o  <= write_q ? addr_q : {addr_q[47:3], 3'd0};
      beat_bytes_o <= !write_q ? {words_q, 3'd0}
                    : {1'b0, last_byte_q < room_last ? last_byte_q : room_last} + 9'd1;
      beat_data_o  <= 64'({data, previous_q} << 8 * shift_q >> 64);
      previous_q   <= data;
      priming_q    <= 1'b0;
      closing_q    <= words_q == (priming_q ? 6'd1 : 6'd2) ? owner_q : '0;
      if (!priming_q) begin
        words_q <= words_q - 6'd1;
        word_q  <= word_q + 4'd1;
        if (&word_q) begin
          addr_q       <= {addr_q[47:7] + 41'd1, 7'd0};
          last_byte_q  <= last_byte_q + ~room_last;
        end
      end
    end

    // With nobody waiting these take zeros, which keeps the clients out of their enable.
    if (loads) begin
      closing_q    <= winner & brief;
      owner_q      <= winner;
      write_q      <= access.write;
      addr_q       <= access.addr;
      word_q       <= access.addr[6:3];
      tag_q        <= access.tag;
      last_byte_q  <= access.last_byte;
      words_q      <= words;
      shift_q      <= shift;
      priming_q    <= primes;
    end

    if (rst_i) begin
      owner_q      <= '0;
      closing_q    <= '0;
      beat_valid_o <= 1'b0;
    end
  end
endmodule
