namespace: aegis
resources: [../cpu, generator.yml, llm.yml, network.yml]
images: [{ name: aegis, newTag: 0.1.0 }]
configMapGenerator: [{ name: vllm, files: [vllm.yml] }]
patches:
  - target: { kind: Deployment, name: gateway }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: AEGIS_GENERATOR_URL, value: "http://generator:8002" }
