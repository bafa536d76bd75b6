"""The second bundled model, which rewrites without an LLM and judges every draft. Only toxic comments reach it."""
