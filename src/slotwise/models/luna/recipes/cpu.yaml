# A small encoder, at the rates that suit it. Give --max-minutes to fit the time you have.
encoder: sentence-transformers/all-MiniLM-L6-v2
epochs: 12
batch_size: 8
encoder_rate: 1.5e-4
head_rate: 3.0e-4
dev_checks: 2
dev_turns: 1000
