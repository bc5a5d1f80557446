# The small encoder of `cpu`, with every departure from the paper that saves time.
encoder: sentence-transformers/all-MiniLM-L6-v2
epochs: 12
batch_size: 14
encoder_rate: 1.5e-4
head_rate: 4.0e-4
warmup: 0.04
causal: true
own_alignments: 0.5
slot_layers: 2
turn_layers: 1
dev_checks: 2
dev_turns: 1000
