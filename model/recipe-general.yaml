# A stage of the general model that goes on from a saved one, and ends ready to ship.
epochs: 1
batch_size: 14
encoder_rate: 1.3e-4
head_rate: 5.0e-4
warmup: 0.02
round_from: 0.9
drop_descriptions: 0.06
drop_types: 0.06
drop_slots: 0.06
dev_checks: 1
dev_turns: 1400
