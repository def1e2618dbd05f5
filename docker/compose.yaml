name: graphmem

services:
  neo4j:
    image: neo4j:2026.08.1-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${GRAPHMEM_PASSWORD:?set GRAPHMEM_PASSWORD to 8 or more letters and digits}
      NEO4J_server_memory_heap_max__size: ${GRAPHMEM_HEAP:-1g}
      NEO4J_server_memory_pagecache_size: ${GRAPHMEM_PAGE_CACHE:-512m}
      # Without these, the server reports usage and broadcasts on the local network.
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
    ports:
      - 127.0.0.1:7687:7687
      - 127.0.0.1:7474:7474
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://localhost:7474"]
      interval: 10s
      start_period: 2m

  worker:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    restart: unless-stopped
    init: true
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      GRAPHMEM_URI: bolt://neo4j:7687
      GRAPHMEM_PASSWORD: ${GRAPHMEM_PASSWORD}
      GRAPHMEM_LLM_URL:
      GRAPHMEM_LLM_MODEL:
      GRAPHMEM_LLM_API_KEY:
    volumes:
      - cache:/home/graphmem/.cache
    healthcheck:
      test: [CMD, graphmem, status]
      interval: 30s
      start_period: 1m

volumes:
  data:
  cache:
