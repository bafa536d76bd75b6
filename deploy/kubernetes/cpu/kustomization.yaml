namespace: aegis
resources: [namespace.yml, gateway.yml, detector.yml, redis.yml, network.yml]
images: [{ name: aegis, newTag: 0.1.0 }]
