// Builds every packet that leaves the service port. A job is a total for the parent, a result for
// each child or the answer to a management request. Jobs take turns, and a job's packets go back
// to back. A total is chosen only when it fits, so a response never waits behind a request.
// With nothing else to do, the sender gets ready for the job that an arriving packet may bring
// about, and starts it only if that packet is accepted.
`default_nettype none
module weft_service_sender #(
  parameter  int unsigned Ports    = 8,
  parameter  int unsigned OutFlits = 32,
  localparam int unsigned Groups   = weft_pkg::Groups
) (
  input  wire                                clk_i,
  input  wire                                rst_i,
  output logic                               idle_o,
  // The combiner's jobs.
  input  wire [Groups-1:0]                   due_i,
  input  wire [Groups-1:0]                   rising_i,
  output logic [Groups-1:0]                  taken_o,
  output logic [2:0]                         group_o,
  input  wire [weft_pkg::GroupTreeBits-1:0]  tree_i,
  input  wire [weft_pkg::GroupReplyBits-1:0] reply_i,
  input  wire [63:0]                         contribution_i,
  output logic                               round_o,  // a result starts to fall
  // The packet that is arriving.
  input  wire                                at_address_i,
  input  wire [2:0]                          arriving_group_i,
  input  wire                                decisive_i,
  input  wire                                end_i,
  input  wire                                accepted_i,
  // The manager's job.
  input  wire                                answer_due_i,
  input  wire [34:0]                         answer_route_i,
  input  wire [39:0]                         answer_place_i,
  input  wire [15:0]                         answer_key_i,
  input  wire [3:0]                          answer_words_i,
  input  wire [5:0]                          answer_tail_i,
  output logic                               answer_taken_o,
  output logic                               answer_sent_o,
  // Payload is read two flits ahead, from all three sources.
  output logic                               read_o,
  output logic [2:0]                         read_index_o,
  input  wire [63:0]                         total_i,
  input  wire [63:0]                         result_i,
  input  wire [63:0]                         register_i,
  // Or it comes straight from the reducer.
  input  wire                                total_streams_i,
  input  wire                                total_pending_i,
  input  wire [63:0]                         stream_i,
  // To the crossbar.
  output logic                               out_valid_o,
  output logic                               out_last_o,
  output logic                               out_vc_o,
  output logic [63:0]                        out_data_o,
  input  wire [1:0]                          out_credit_i
);
  localparam int unsigned CreditBits = $clog2(OutFlits + 1);
  // The longest packet, and the flits that `fits` has not yet seen.
  localparam int unsigned NeededFlits = weft_pkg::CombineValues + 3 + 2;
  localparam logic [2:0] Free = 0, Load = 1, Head = 2, Address = 3, Payload = 4, Tail = 5;

  function automatic logic [4:0] lowest(input logic [17:0] bits);
    lowest = '0;
    for (int i = 17; i >= 0; i--) if (bits[i]) lowest = 5'(i);
  endfunction

  weft_pkg::group_tree_t   tree;
  weft_pkg::group_reply_t  reply;
  weft_pkg::contribution_t contribution;

  assign tree         = tree_i;
  assign reply        = reply_i;
  assign contribution = contribution_i;

  logic [CreditBits-1:0] request_credits_q, response_credits_q;
  logic                  request_fits_q, response_fits_q;
  logic [2:0]            state_q;
  logic [Groups-1:0]     eligible, later_q;  // later: the groups after the last one chosen

  assign eligible = due_i & (~rising_i | {Groups{request_fits_q}});

  // The job in hand. `targets` are the ports whose heads have yet to go.
  logic             answering_q, rising_q, from_total_q, mismatch_q, to_switch_q, streaming_q;
  logic             tentative_q;  // it waits for the arriving packet's tail
  logic [Ports-1:0] targets_q, switches_q, next_targets;
  logic [4:0]       parent_port_q;
  logic [3:0]       words_q, words_left_q;
  logic [63:0]      contribution_q, payload_q;
  logic [39:0]      place_q;
  logic [5:0]       tail_q;

  assign next_targets = targets_q & (targets_q - 1'b1);
  assign read_o       = state_q == Head ? rising_q || response_fits_q : state_q > Head;
  assign round_o      = |(taken_o & ~rising_i);

  function automatic logic [63:0] head_flit(input logic [34:0] route, input logic vc,
                                            input logic [3:0] op, input logic [2:0] detail);
    head_flit = 64'(route) << weft_pkg::HeadRouteLsb | 64'(vc) << weft_pkg::HeadVcLsb
                | 64'(op) << weft_pkg::HeadOpLsb | 64'(detail) << weft_pkg::HeadDetailLsb;
  endfunction

  always_ff @(posedge clk_i) begin
    {taken_o, answer_taken_o, answer_sent_o, out_valid_o, out_last_o} <= '0;

    case (state_q)
      // The manager goes first: it holds up the request channel, and groups get a turn in between.
      Free:
        if (answer_due_i && !answer_sent_o) begin
          answer_taken_o <= 1'b1;
          state_q        <= Load;
        end else if (eligible != '0) begin : choose
          logic [Groups-1:0] candidates;
          candidates = (eligible & later_q) != '0 ? eligible & later_q : eligible;
          taken_o <= candidates & ~(candidates - 1'b1);
          later_q <= ~(candidates ^ (candidates - 1'b1));
          group_o <= 3'(lowest(18'(candidates)));
          state_q <= Load;
        end else if (at_address_i) begin
          group_o     <= arriving_group_i;
          tentative_q <= 1'b1;
          state_q     <= Load;
        end

      Load: begin
        answering_q    <= answer_taken_o;
        rising_q       <= !answer_taken_o && rising_i[group_o];
        from_total_q   <= rising_i[group_o] || tree.is_root;
        mismatch_q     <= !answer_taken_o && contribution.mismatch;
        targets_q      <= answer_taken_o || rising_i[group_o] ? '0 : tree.children[Ports-1:0];
        switches_q     <= tree.switches[Ports-1:0];
        parent_port_q  <= tree.parent_port;
        contribution_q <= contribution_i;
        words_q        <= answer_taken_o ? answer_words_i : contribution.values;
        place_q        <= answer_taken_o ? answer_place_i : {reply.window, reply.offset};
        tail_q         <= answer_taken_o ? answer_tail_i : {1'b1, reply.tag};
        if (answer_taken_o) contribution_q[weft_pkg::ContributionKeyLsb+:16] <= answer_key_i;
        read_index_o <= '0;
        state_q      <= Head;
      end

      // Only `out_valid` says whether this head has gone.
      Head: begin : head
        logic to_switch, goes;
        to_switch = rising_q || |(targets_q & ~next_targets & switches_q);
        goes      = read_o && (answering_q || !total_pending_i) && (accepted_i || !tentative_q);
        out_valid_o <= goes;
        out_vc_o    <= !rising_q;
        out_data_o  <= head_flit(
            answering_q ? answer_route_i
                        : {{30{1'b1}}, rising_q ? parent_port_q : lowest(18'(targets_q))},
            !rising_q,
            rising_q ? weft_pkg::OpCombine : to_switch ? weft_pkg::OpResult
                : mismatch_q || words_q == '0 ? weft_pkg::OpAck : weft_pkg::OpPut,
            mismatch_q ? weft_pkg::StatusMismatch : weft_pkg::StatusOk);
        to_switch_q  <= to_switch;
        streaming_q  <= total_streams_i && !answering_q;
        words_left_q <= mismatch_q && !to_switch ? '0 : words_q;
        read_index_o <= 3'(goes);
        state_q      <= goes ? Address : Head;
      end

      Address, Payload: begin
        out_valid_o <= 1'b1;
        if (state_q == Payload) out_data_o <= streaming_q ? stream_i : payload_q;
        else if (to_switch_q) out_data_o <= contribution_q;
        else out_data_o <= {contribution_q[weft_pkg::ContributionKeyLsb+:16],
                            2'b0, words_q[2:0] - 1'b1, 3'b111, place_q};
        if (state_q == Address) targets_q <= next_targets;
        payload_q    <= answering_q ? register_i : from_total_q ? total_i : result_i;
        read_index_o <= read_index_o + 1'b1;
        words_left_q <= words_left_q - 1'b1;
        state_q      <= words_left_q == '0 ? Tail : Payload;
      end

      default: begin
        out_valid_o   <= 1'b1;
        out_last_o    <= 1'b1;
        out_data_o    <= 64'(tail_q);
        answer_sent_o <= answering_q;
        read_index_o  <= '0;
        state_q       <= targets_q == '0 ? Free : Head;
      end
    endcase

    // A tentative job is dropped unless its packet is decisive, and then also accepted.
    if (tentative_q) begin
      if (state_q == Load && !(decisive_i && (request_fits_q || !rising_i[group_o]))) begin
        {tentative_q, state_q} <= {1'b0, Free};
      end else if (end_i) begin
        tentative_q <= 1'b0;
        if (accepted_i) taken_o <= Groups'(1) << group_o;
        else state_q <= Free;
      end
    end

    if (rst_i) {state_q, tentative_q, later_q, taken_o, answer_taken_o, answer_sent_o, out_valid_o} <= '0;
  end

  logic request_fits, response_fits;

  assign request_fits  = request_credits_q >= CreditBits'(NeededFlits);
  assign response_fits = response_credits_q >= CreditBits'(NeededFlits);

  always_ff @(posedge clk_i) begin
    request_credits_q <= request_credits_q + CreditBits'(out_credit_i[weft_pkg::VcRequest])
                         - CreditBits'(out_valid_o && !out_vc_o);
    response_credits_q <= response_credits_q + CreditBits'(out_credit_i[weft_pkg::VcResponse])
                          - CreditBits'(out_valid_o && out_vc_o);
    request_fits_q  <= request_fits;
    response_fits_q <= response_fits;
    if (rst_i) {request_credits_q, response_credits_q} <= {2{CreditBits'(OutFlits)}};
  end

  assign idle_o = state_q == Free && eligible == '0 && !out_valid_o && out_credit_i == '0
                  && request_fits_q == request_fits && response_fits_q == response_fits;

  logic unused;
  assign unused = ^{tree, contribution};

`ifndef SYNTHESIS
  always_ff @(posedge clk_i)
    if (!rst_i && out_valid_o)
      a_flit_has_a_credit : assert ((out_vc_o ? response_credits_q : request_credits_q) != '0);
`endif
endmodule
