"""The guided network: a pretrained encoder, through which a schema's markers pass with each turn.

A window's tokens and markers attend to each other and to the schema's cached words, and in the
upper layers to the window before. The same code reads many windows in training and one in
tracking. `arrays.py` names the shapes.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from slotwise.errors import SlotwiseError
from slotwise.models.attention import attend, split_heads
from slotwise.models.encoder import MASKED, Encoder
from slotwise.models.guided.arrays import Bound, Kept, Moves, Past, SchemaWords, Seen
from slotwise.models.guided.features import MarkerFlag, PairFlag, TokenFlag
from slotwise.models.guided.heads import Earlier, Heads
from slotwise.models.guided.hints import MARKER_CUES, Hints, hints_of
from slotwise.models.guided.outline import KINDS
from slotwise.models.guided.settings import FIRST_POSITION, WINDOW
from slotwise.models.guided.wording import Scope

# How a key stands to its query. Each head of each layer learns a bias for each relation.
TEXT, PAST_TEXT, MARKER, PAST_MARKER, WORD = 0, 1, 2, 4, 6  # and one more if of another slot
RELATIONS = 8
_TEXT_BIASES = [0, -3, -1, -1, -3, -3, -1.5, -1.5]  # at the start, for a query that is text
_MARKER_BIASES = [0, -2, 0, -2, 0, -4, 0, -5]
BIAS_SCALE = 10  # biases are stored this much smaller, so that they learn this much faster


class Recalled(NamedTuple):
    """A window as the upper layers see it from the next one."""

    owners: Tensor
    keys: Sequence[Tensor] | Tensor
    values: Sequence[Tensor] | Tensor


class Encoded(NamedTuple):
    text: Tensor  # [L, d]
    markers: Tensor  # [M, d]
    hints: Hints
    recalled: Recalled


class Network(nn.Module):
    centre: Tensor

    def __init__(self, encoder: Encoder, kept_heads: int | None = None) -> None:
        super().__init__()
        config, width = encoder.model.config, encoder.width
        if config.model_type == "albert":
            raise SlotwiseError(
                "The guided tracker needs an encoder of BERT's or RoBERTa's family."
            )
        self.encoder = encoder
        all_heads = config.num_attention_heads
        self.head_count: int = kept_heads or all_heads
        if self.head_count > all_heads:
            raise SlotwiseError(
                f"kept_heads is {kept_heads}, and the encoder has {all_heads} heads in a layer. "
                "Lower it, or leave it out to keep them all."
            )
        self.attention_width: int = width // all_heads * self.head_count
        if self.head_count < all_heads:
            for layer in self.layers:
                _keep_first_heads(layer, self.attention_width)
        self.first_upper: int = config.num_hidden_layers // 2
        self.upper_count: int = config.num_hidden_layers - self.first_upper
        self.attend = attend_flat  # the export has a fused form
        self.token_flags = nn.Parameter(0.02 * torch.randn(len(TokenFlag), width))
        self.marker_flags = nn.Parameter(0.1 * torch.randn(len(MarkerFlag), width))
        self.kinds = nn.Parameter(0.1 * torch.randn(len(KINDS), width))
        self.held_weight = nn.Parameter(torch.full((width,), 0.3))
        each_head = config.num_hidden_layers, self.head_count
        relations = torch.tensor(_TEXT_BIASES + _MARKER_BIASES).repeat(*each_head, 1)
        pairs = torch.rand(*each_head, len(PairFlag) + 1) * torch.tensor([2.0, 1.0, 2.0, 4.0])
        self.biases = nn.Parameter(torch.cat([relations, pairs], -1) / BIAS_SCALE)
        self.register_buffer("centre", encoder.words.weight.detach().mean(0))
        self.heads = Heads(width)
        self.scopes = nn.Parameter(torch.zeros(len(Scope), width))
        self.cues = nn.Parameter(torch.zeros(MARKER_CUES, width))

    @property
    def layers(self) -> Any:
        return self.encoder.model.encoder.layer

    def forward(
        self, schema: SchemaWords[Tensor], dialogues: Sequence[Sequence[Seen[Tensor]]]
    ) -> list[list[Moves[Tensor]]]:
        """The moves at every window of whole dialogues that share a schema."""
        pasts: list[Recalled | None] = []
        for windows in dialogues:
            pasts += [self._nothing_before(), *[None] * (len(windows) - 1)]
        everything = [window for windows in dialogues for window in windows]
        encoded = iter(self._encode(self.bind(schema), everything, pasts))
        predicted: list[list[Moves[Tensor]]] = []
        for windows in dialogues:
            predicted.append([])
            in_sight: list[tuple[Tensor, Tensor]] = []
            for window in windows:
                text, markers, hints, _ = next(encoded)
                earlier = Earlier.of(in_sight[1 - WINDOW :], window)
                moves, fits, keys = self.heads(text, markers, hints, window, earlier)
                predicted[-1].append(moves)
                in_sight.append((fits, keys))
        return predicted

    def step(
        self, bound: Bound[Tensor], window: Seen[Tensor], past: Past[Tensor]
    ) -> tuple[Moves[Tensor], Kept[Tensor]]:
        """The moves at one window."""
        before = Recalled(past.past_owners, past.past_keys, past.past_values)
        [(text, markers, hints, recalled)] = self._encode(bound, [window], [before])
        earlier = Earlier(past.earlier_fits, past.earlier_keys, past.distance)
        moves, fits, pointer_keys = self.heads(text, markers, hints, window, earlier)
        keys, values = torch.stack(list(recalled.keys)), torch.stack(list(recalled.values))
        return moves, Kept(recalled.owners, keys, values, fits, pointer_keys)

    def bind(self, schema: SchemaWords[Tensor]) -> Bound[Tensor]:
        """Encode each slot's words, apart from the other slots' and from any conversation."""
        words = self.encoder.words(schema.ids)
        x = embedded = self._embedded(words, schema.positions, 0)
        apart = torch.where(schema.owners[:, None] == schema.owners, 0.0, MASKED)[None]
        keys, values = [], []
        for layer in self.layers:
            query, key, value = _projected(layer, x)
            keys.append(key)
            values.append(value)
            if len(keys) < len(self.layers):
                x = _finished(layer, x, self.attend(query, key, value, apart, self.head_count))

        real = schema.places >= 0
        places = torch.where(real, schema.places, schema.places[:, :1])
        pooled = (embedded[places] * real[..., None]).sum(1)
        markers = 0.5 * _normal(pooled) + self.kinds[schema.kinds]
        meanings = self._meanings(words) * schema.weights[:, None]
        return Bound(
            markers, meanings, places, schema.owners, torch.stack(keys), torch.stack(values)
        )

    def _encode(
        self,
        bound: Bound[Tensor],
        windows: Sequence[Seen[Tensor]],
        pasts: Sequence[Recalled | None],
    ) -> list[Encoded]:
        """Each window's past is given, or if None is the window before it in `windows`."""
        entered = [self._entering(bound, window) for window in windows]
        sizes = [each.shape[0] for each, _ in entered]
        x = torch.cat([each for each, _ in entered])
        owners = [torch.cat([torch.full_like(w.tokens, -1), w.slots]) for w in windows]
        own_keys: list[list[Tensor]] = [[] for _ in windows]
        own_values: list[list[Tensor]] = [[] for _ in windows]
        recalled = list(map(Recalled, owners, own_keys, own_values))
        before = [recalled[n - 1] if past is None else past for n, past in enumerate(pasts)]
        related = [
            _relations(owners[n], bound.word_owners, before[n].owners, entered[n][1].pairs)
            for n in range(len(windows))
        ]

        schema = zip(self.layers, bound.word_keys.unbind(), bound.word_values.unbind(), strict=True)
        for depth, (layer, word_keys, word_values) in enumerate(schema):
            upper = depth - self.first_upper
            weights = BIAS_SCALE * self.biases[depth]
            queries, keys, values = (each.split(sizes) for each in _projected(layer, x))
            attended = []
            for n, (near, far) in enumerate(related):
                seen_keys, seen_values, table = [keys[n], word_keys], [values[n], word_values], near
                if upper >= 0:
                    own_keys[n].append(keys[n])
                    own_values[n].append(values[n])
                    seen_keys.append(before[n].keys[upper])
                    seen_values.append(before[n].values[upper])
                    table = far
                bias = (weights @ table.flatten(1)).unflatten(1, table.shape[1:])
                key, value = torch.cat(seen_keys), torch.cat(seen_values)
                attended.append(self.attend(queries[n], key, value, bias, self.head_count))
            x = _finished(layer, x, torch.cat(attended))

        encoded = []
        for n, (window, rows) in enumerate(zip(windows, x.split(sizes), strict=True)):
            text, markers = rows.split([window.tokens.shape[0], window.rows.shape[0]])
            encoded.append(Encoded(text, markers, entered[n][1], recalled[n]))
        return encoded

    def _nothing_before(self) -> Recalled:
        """The past of a conversation's first window."""
        empty = self.centre.new_zeros(self.upper_count, 0, self.attention_width)
        return Recalled(self.centre.new_zeros(0, dtype=torch.long), empty, empty)

    def _entering(self, bound: Bound[Tensor], window: Seen[Tensor]) -> tuple[Tensor, Hints]:
        """The window's tokens and markers as they enter the first layer, and their hints."""
        words = self.encoder.words(window.tokens)
        cosines = (bound.meanings @ self._meanings(words).T).clamp(min=0)  # [D, L]
        hints = hints_of(window, cosines[bound.meaning_places[window.rows]].amax(1))

        positions = FIRST_POSITION + torch.arange(words.shape[0], device=words.device)
        flagged = words + window.token_flags @ self.token_flags + window.scopes @ self.scopes
        text = self._embedded(flagged, positions, 1)

        held = self.encoder.words(window.held.clamp(min=0)) * (window.held >= 0)[..., None]
        markers = bound.markers[window.rows] + self.held_weight * _normal(held.sum(1))
        markers = markers + window.marker_flags @ self.marker_flags + 4 * hints.markers @ self.cues
        return torch.cat([text, markers]), hints

    def _embedded(self, words: Tensor, positions: Tensor, segment: int) -> Tensor:
        embeddings, encoder = self.encoder.model.embeddings, self.encoder
        positions = positions.clamp(max=encoder.max_tokens - 1) + encoder.first_position
        summed = words + embeddings.position_embeddings(positions)
        return embeddings.LayerNorm(summed + embeddings.token_type_embeddings.weight[segment])

    def _meanings(self, words: Tensor) -> Tensor:
        return F.normalize(words.detach() - self.centre, dim=-1)


def attend_flat(query: Tensor, key: Tensor, value: Tensor, bias: Tensor, heads: int) -> Tensor:
    """Attention over [tokens, a] arrays, with a bias of [heads or 1, queries, keys]."""
    queries, keys, values = (split_heads(each[None], heads) for each in (query, key, value))
    return attend(queries, keys, values, bias)[0]


def _keep_first_heads(layer: Any, width: int) -> None:
    attention, output = layer.attention.self, layer.attention.output.dense
    for linear in (attention.query, attention.key, attention.value):
        linear.weight = nn.Parameter(linear.weight[:width].clone())
        linear.bias = nn.Parameter(linear.bias[:width].clone())
    output.weight = nn.Parameter(output.weight[:, :width].clone())


def _projected(layer: Any, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    attention = layer.attention.self
    return attention.query(x), attention.key(x), attention.value(x)


def _finished(layer: Any, x: Tensor, attended: Tensor) -> Tensor:
    """The rest of a pretrained layer, after its attention."""
    x = layer.attention.output(attended, x)
    return layer.output(layer.intermediate(x), x)


def _normal(x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:])


def _relations(owners: Tensor, words: Tensor, past: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
    """What each bias applies to, [biases, queries, keys]: without the past's keys, and with."""
    queries = owners[:, None]
    to_own = torch.where(owners < 0, TEXT, MARKER + (queries != owners).long())
    to_words = WORD + (queries != words).long()
    to_past = torch.where(past < 0, PAST_TEXT, PAST_MARKER + (queries != past).long())
    relation = torch.cat([to_own, to_words, to_past], 1) + RELATIONS * (queries >= 0).long()
    each = torch.arange(2 * RELATIONS, device=owners.device)[:, None, None]
    tokens = pairs.shape[1]
    padded = F.pad(pairs.permute(2, 0, 1), (0, relation.shape[1] - tokens, tokens, 0))
    table = torch.cat([(relation == each).to(padded.dtype), padded])
    return table[:, :, : owners.shape[0] + words.shape[0]].contiguous(), table
