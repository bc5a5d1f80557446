# A quicker general model, taught by a slower one. distil.py reads this.
kept_heads: 8
epochs: 1
batch_size: 14
encoder_rate: 8.0e-5
head_rate: 3.0e-4
warmup: 0.02
round_from: 0.92
drop_descriptions: 0.06
drop_types: 0.06
drop_slots: 0.06
dev_checks: 1
dev_turns: 250
