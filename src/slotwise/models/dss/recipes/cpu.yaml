# A small encoder, at the rates that suit it. Give --max-minutes to fit the time you have.
encoder: sentence-transformers/all-MiniLM-L6-v2
epochs: 10
batch_size: 8
encoder_rate: 1.5e-4
head_rate: 7.0e-4
preliminary_encoder_rate: 1.5e-4
preliminary_head_rate: 1.0e-3
preliminary_share: 0.6
word_dropout: 0.05
dev_checks: 2
dev_turns: 1000
