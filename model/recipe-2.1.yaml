# From the bundled model to the habits of MultiWOZ 2.1's own labels, for comparing with papers.
epochs: 2
batch_size: 12
encoder_rate: 6.0e-5
head_rate: 3.0e-4
warmup: 0.04
everyday_talk: 0
swap_values: 0.15
respell_typed: 0
misspell: 0
transcribe: 0
hide_known: 0.15
word_dropout: 0.02
dev_checks: 1
