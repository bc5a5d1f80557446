# The last stage of the MultiWOZ model, on the data that prepare.py writes with --last-stage.
epochs: 1
batch_size: 32
encoder_rate: 6.0e-5
head_rate: 3.0e-4
warmup: 0.08
min_value_count: 30  # keeps the everyday conversations' invented names out of the known values
trim_endings: 0.85
everyday_talk: 0.15
hide_known: 0.4
invent_values: 0.15  # the everyday conversations bring thousands of names to swap in
misspell: 0.12
transcribe: 0.1
dev_checks: 1
dev_turns: 740
