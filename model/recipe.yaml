# The bundled model's second stage, on the data that prepare.py writes.
epochs: 3
batch_size: 24  # two in three of these are short everyday conversations
encoder_rate: 1.3e-4
head_rate: 6.0e-4
warmup: 0.04
min_value_count: 12  # keeps the everyday conversations' invented names out of the known values
trim_endings: 0.85
everyday_talk: 0.2
misspell: 0.12
transcribe: 0.1
keep_bias: 0
dev_checks: 1
credit: >-
  The everyday conversations were written and labelled for slotwise by a language model.
