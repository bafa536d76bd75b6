# Build from the repository's root. `service` is the gateway, the generator or a CPU detector.
FROM python:3.12.8-slim AS base
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 HF_HUB_DISABLE_TELEMETRY=1
RUN useradd --create-home --uid 10001 aegis
ENTRYPOINT ["aegis"]
CMD ["serve", "--host", "0.0.0.0"]

FROM base AS wheel
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheel /source

FROM base AS cuda-detector
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install "$(echo /wheel/*.whl)[torch]"
USER aegis

FROM base AS service
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install /wheel/*.whl
USER aegis
