# Upperhand with a durable Redis, Prometheus and Grafana. See docs/monitoring.md.
# No secret has a default, and ports are published on loopback only.
name: upperhand

services:
  upperhand:
    build: ..
    environment:
      UPPERHAND_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379/0
      UPPERHAND_ADMIN_KEY: ${UPPERHAND_ADMIN_KEY:?set it in deploy/.env}
      UPPERHAND_API_KEY: ${UPPERHAND_API_KEY:?set it in deploy/.env}
      UPPERHAND_METRICS_KEY: ${UPPERHAND_METRICS_KEY:?set it in deploy/.env}
      # Passed on only if set.
      UPPERHAND_ALLOWED_ORIGINS:
      UPPERHAND_WORKERS:
    ports: ["127.0.0.1:8000:8000"]
    networks: [default, store]
    volumes: ["upperhand:/data"]
    cap_drop: [ALL]
    depends_on:
      redis: {condition: service_healthy}
    restart: unless-stopped

  redis:
    image: redis:7.4
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set it in deploy/.env}
      - --appendonly
      - "yes"
      # Under `everysec` a crash can lose a reward that was acknowledged.
      - --appendfsync
      - always
      - --maxmemory
      - ${REDIS_MAXMEMORY:-1gb}
      # Any other policy drops counts silently when memory runs out.
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    healthcheck:
      # redis-cli exits with 0 while Redis is still loading, so look at the answer.
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 5m
    networks: [store]
    volumes: ["redis:/data"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    secrets: [upperhand_metrics_key]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/upperhand.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped

secrets:
  upperhand_metrics_key: {environment: UPPERHAND_METRICS_KEY}

networks:
  store: {internal: true}

volumes:
  upperhand:
  redis:
  prometheus:
  grafana:
