# vLLM's settings for this workload, which Compose and Kubernetes share.

# The rest of a card is the detector's room.
gpu-memory-utilization: 0.85
max-model-len: 4096
generation-config: vllm
enable-prefix-caching: true
# A rewrite mostly copies its input, so the prompt is a good guess at the next tokens.
speculative-config: '{"method":"ngram","num_speculative_tokens":4,"prompt_lookup_min":2,"prompt_lookup_max":4}'
