# The split services. COMPOSE_PROFILES in .env chooses `cpu`, or `gpu` for two 24 GB cards.
name: aegis

x-closed: &closed
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-service: &service
  <<: *closed
  build: { context: ., dockerfile: deploy/Dockerfile, target: service }
  stop_grace_period: 60s

x-checks: &checks
  interval: 10s
  timeout: 5s
  start_period: 60s

x-gateway: &gateway
  <<: *service
  command: [serve, gateway, --host, 0.0.0.0]
  ports: ["8000:8000"]
  networks: { default: { aliases: [gateway] } }
  healthcheck:
    <<: *checks
    test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/readyz', trust_env=False).raise_for_status()"]

x-gateway-settings: &gateway-settings
  AEGIS_API_KEYS: ${AEGIS_API_KEYS:?see deploy/env.example},${AEGIS_METRICS_KEY:?see deploy/env.example}
  AEGIS_SERVICE_KEY: ${AEGIS_SERVICE_KEY:?see deploy/env.example}
  AEGIS_DETECTOR_URL: http://detector:8001
  AEGIS_REDIS_URL: redis://:${REDIS_PASSWORD:?see deploy/env.example}@redis:6379
  # These pass through from .env, if they are set there.
  AEGIS_PROFILE:
  AEGIS_POLICIES:
  AEGIS_BROWSER_ORIGINS:
  AEGIS_RATE_LIMIT:
  AEGIS_QUEUE_CHARACTERS:
  AEGIS_CACHE_TTL:
  AEGIS_LLM_CANDIDATES:
  AEGIS_LLM_CONCURRENCY:
  AEGIS_LLM_TIMEOUT:

x-detector: &detector
  <<: *service
  command: [serve, detector, --host, 0.0.0.0]
  networks: { default: { aliases: [detector] } }
  healthcheck:
    <<: *checks
    test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8001/readyz', trust_env=False).raise_for_status()"]

services:
  gateway-cpu:
    <<: *gateway
    profiles: [cpu]
    environment: *gateway-settings
    depends_on:
      detector-cpu: { condition: service_healthy }

  detector-cpu:
    <<: *detector
    profiles: [cpu]
    environment:
      AEGIS_SERVICE_KEY: ${AEGIS_SERVICE_KEY}
      AEGIS_MODEL:
      AEGIS_PROFILE:
      AEGIS_PROCESSES:

  gateway:
    <<: *gateway
    profiles: [gpu]
    environment:
      <<: *gateway-settings
      AEGIS_GENERATOR_URL: http://generator:8002
    # The gateway answers without Redis or the LLM, so it waits only for the detector.
    depends_on:
      detector: { condition: service_healthy }

  detector:
    <<: *detector
    profiles: [gpu]
    build: { context: ., dockerfile: deploy/Dockerfile, target: cuda-detector }
    environment:
      AEGIS_SERVICE_KEY: ${AEGIS_SERVICE_KEY}
      AEGIS_MODEL:
      AEGIS_PROFILE:
      AEGIS_PROCESSES:
      AEGIS_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, device_ids: ["0"], capabilities: [gpu] }]

  generator:
    <<: *service
    profiles: [gpu]
    command: [serve, generator, --host, 0.0.0.0]
    environment:
      AEGIS_SERVICE_KEY: ${AEGIS_SERVICE_KEY}
      AEGIS_LLM_URL: http://vllm:8000/v1
      AEGIS_LLM_MODEL: ${AEGIS_LLM_MODEL:-Qwen/Qwen3-8B}
      AEGIS_LLM_API_KEY: ${VLLM_API_KEY:?see deploy/env.example}
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8002/healthz', trust_env=False).raise_for_status()"]

  vllm:
    <<: *closed
    profiles: [gpu]
    image: vllm/vllm-openai:v0.33.0
    user: "10001"
    # One replica a card.
    command: ["${AEGIS_LLM_MODEL:-Qwen/Qwen3-8B}", --config, /etc/vllm.yml, --data-parallel-size=2]
    environment:
      VLLM_API_KEY: ${VLLM_API_KEY}
      VLLM_NO_USAGE_STATS: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
      USER: vllm
      # A new volume takes its folder's permissions, and anyone may write to this one.
      HOME: /var/tmp
    shm_size: 8gb
    volumes: [models:/var/tmp, ./deploy/kubernetes/gpu/vllm.yml:/etc/vllm.yml:ro]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, device_ids: ["0", "1"], capabilities: [gpu] }]
    healthcheck:
      <<: *checks
      start_period: 20m
      test: [CMD, python3, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]

  redis:
    <<: *closed
    image: redis:8.6.4-alpine
    user: redis
    # Cached comments stay in memory and never reach a disk.
    command: [--requirepass, "${REDIS_PASSWORD}", --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  prometheus:
    <<: *closed
    image: prom/prometheus:v3.5.0
    user: nobody
    secrets: [metrics_key, service_key]
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro
      - metrics:/prometheus
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, --spider, http://127.0.0.1:9090/-/healthy]

secrets:
  metrics_key: { environment: AEGIS_METRICS_KEY }
  service_key: { environment: AEGIS_SERVICE_KEY }

volumes:
  models:
  metrics:
