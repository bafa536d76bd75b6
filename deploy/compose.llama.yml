# LLaMA 3.2 for English on the first card, beside the detector, and Qwen 3 for Korean and Chinese on the second.
services:
  generator:
    environment:
      AEGIS_LLM_URL_EN: http://vllm-llama:8000/v1
      AEGIS_LLM_MODEL_EN: meta-llama/Llama-3.2-3B-Instruct

  vllm:
    command: ["${AEGIS_LLM_MODEL:-Qwen/Qwen3-8B}", --config, /etc/vllm.yml]
    deploy:
      resources:
        reservations:
          devices: !override [{ driver: nvidia, device_ids: ["1"], capabilities: [gpu] }]

  vllm-llama:
    extends: { file: docker-compose.yml, service: vllm }
    command: [meta-llama/Llama-3.2-3B-Instruct, --config, /etc/vllm.yml]
    environment:
      HF_TOKEN: ${HF_TOKEN:?LLaMA 3.2 is gated, and needs a Hugging Face token}
    deploy:
      resources:
        reservations:
          devices: !override [{ driver: nvidia, device_ids: ["0"], capabilities: [gpu] }]
