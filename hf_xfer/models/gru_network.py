"""The encoder and decoder of Kann, Cotterell & Schütze (2017), which Jin & Kann study."""

import torch
from torch import Tensor, nn

from .attention import Attention
from .configuration_inflector import GruInflectorConfig
from .gru import BidirectionalGru, Recurrence
from .gru_start_values import start_values
from .layers import Advance, Decoder, Embedding, Encoder, Linear
from .stacked_ops import BOS, NEVER, PAD, UNK, Memory, State, look_up, precise, project


class GruEncoder(Encoder):
    """A bidirectional GRU over the language, the tags and the lemma's letters."""

    def __init__(self, config: GruInflectorConfig) -> None:
        super().__init__()
        networks, width, start = config.members, config.embedding_size, start_values(config)
        self.embedding = Embedding(networks, config.input_vocab_size, width, start.plain)
        self.gru = BidirectionalGru(
            networks, width, config.hidden_size, start.encoder_gates, start.encoder_gates
        )

    def read(self, input_ids: Tensor) -> Tensor:
        states: Tensor = self.gru(self.embedding.tables, input_ids)
        return states


class Readout(nn.Module):
    """The deep output layer: maxout, dropout, a linear map to the embedding size, the letters."""

    def __init__(self, config: GruInflectorConfig) -> None:
        super().__init__()
        networks, hidden, width = config.members, config.hidden_size, config.embedding_size
        start, self.is_maxout = start_values(config), config.readout == "maxout"
        units = hidden // 2 if self.is_maxout else hidden
        self.from_state = Linear(networks, hidden, hidden, start.plain)
        self.from_context = Linear(networks, 2 * hidden, hidden, start.plain)
        self.from_letter = Linear(networks, width, hidden, start.plain, bias=True)
        self.dropout = nn.Dropout(config.dropout)
        self.widen = Linear(networks, units, width, start.plain) if config.deep_output else None
        self.output = Linear(
            networks,
            width if config.deep_output else units,
            config.vocab_size,
            start.plain,
            bias=True,
            bias_start=dict.fromkeys((PAD, BOS, UNK), NEVER),
        )

    def to_letters(self) -> Tensor:
        """The last two maps as one matrix: nothing but a product lies between them."""
        return self.output.weight if self.widen is None else self.widen.weight @ self.output.weight

    def forward(
        self,
        state: Tensor,
        context: Tensor,
        from_letter: Tensor,
        to_letters: Tensor,
        dropout_mask: Tensor | None = None,
    ) -> Tensor:
        """The next letter's log-probabilities [networks, ..., letters].

        A trainer that draws its own noise passes `dropout_mask`, already scaled.
        """
        units = self.from_state(state).add_(self.from_context(context)).add_(from_letter)
        units = torch.maximum(*units.chunk(2, -1)) if self.is_maxout else units.tanh()
        units = self.dropout(units) if dropout_mask is None else units * dropout_mask
        logits = project(units, to_letters, self.output.bias)
        return logits.log_softmax(-1, precise(logits.dtype))


class GruDecoder(Decoder):
    """Attends with its state, predicts a letter, and then takes in that letter and the context."""

    def __init__(self, config: GruInflectorConfig) -> None:
        super().__init__()
        networks, hidden, width = config.members, config.hidden_size, config.embedding_size
        start, self.attention_lags = start_values(config), config.attention_lags
        self.embedding = Embedding(networks, config.vocab_size, width, start.plain)
        self.first_state = Linear(networks, hidden, hidden, start.plain, bias=True)
        self.attention = Attention(networks, hidden, start.plain)
        self.from_letter = Linear(networks, width, 3 * hidden, start.decoder_gates, bias=True)
        self.from_context = Linear(networks, 2 * hidden, 3 * hidden, start.decoder_gates)
        self.recurrence = Recurrence(networks, hidden, start.decoder_state)
        self.readout = Readout(config)

    def start(self, encoded: Tensor, input_ids: Tensor) -> tuple[Memory, State]:
        # At the first position, the backward direction has read the whole input.
        backward = encoded[:, :, :1].chunk(2, -1)[1]
        return self.attention.remember(encoded, input_ids), (self.first_state(backward).tanh(),)

    def letter_tables(self) -> tuple[Tensor, Tensor]:
        """What each letter adds to the gates and to the readout: [networks, letters, _] each."""
        embeddings = self.embedding.tables
        return self.from_letter(embeddings), self.readout.from_letter(embeddings)

    def stepper(self, input_embedding: Embedding) -> Advance:
        (to_gates, to_readout), to_letters = self.letter_tables(), self.readout.to_letters()

        def take_in(letter: Tensor, hidden: Tensor, context: Tensor) -> Tensor:
            from_input = self.from_context(context).add_(look_up(to_gates, letter))
            return self.recurrence.step(from_input, hidden)

        def advance(memory: Memory, state: State, letter: Tensor) -> tuple[Tensor, State, Tensor]:
            # The state holds the last context too, once there is a letter to take in with it.
            hidden = take_in(letter, *state) if len(state) == 2 else state[0]
            context, weights = self.attention(memory, hidden)
            state = (hidden, context)
            if self.attention_lags:
                hidden = take_in(letter, hidden, context)
                state = (hidden,)
            log_probs = self.readout(hidden, context, look_up(to_readout, letter), to_letters)
            return log_probs, state, weights

        return advance
