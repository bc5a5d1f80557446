# The small encoder of `cpu`, with every departure from the paper that saves time.
encoder: sentence-transformers/all-MiniLM-L6-v2
epochs: 10
batch_size: 8
encoder_rate: 1.5e-4
head_rate: 7.0e-4
warmup: 0.04
word_dropout: 0.03
short_state: true
shared_encoder: true
preliminary_threshold: -0.8
tune_thresholds: true
dev_checks: 2
dev_turns: 1000
