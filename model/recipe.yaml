# From the teacher onwards, on the data that prepare.py writes.
epochs: 4
batch_size: 32  # four in five of these are short everyday conversations
encoder_rate: 1.3e-4
head_rate: 6.0e-4
warmup: 0.04
min_value_count: 30  # keeps the everyday conversations' invented names out of the known values
trim_endings: 0.85
everyday_talk: 0.15
hide_known: 0.4
invent_values: 0.15  # the everyday conversations bring thousands of names to swap in
misspell: 0.12
transcribe: 0.1
dev_checks: 1
credit: >-
  The everyday conversations were written and labelled for slotwise by a language model.
