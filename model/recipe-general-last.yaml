# The general model's last stage, on one core: labels alone, after distil.py.
epochs: 1
batch_size: 22
encoder_rate: 9.0e-5
head_rate: 3.5e-4
warmup: 0.03
round_from: 0.9
drop_descriptions: 0.06
drop_types: 0.06
drop_slots: 0.06
dev_checks: 1
dev_turns: 200
