FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /src
COPY pyproject.toml uv.lock README.md ./
# service/upperhand/client is a link into client/.
COPY client client
COPY service service
COPY simulator simulator
RUN UV_PROJECT_ENVIRONMENT=/opt/upperhand uv sync --frozen --no-dev --no-editable --compile-bytecode

FROM python:3.11-slim-bookworm
# Debian keeps only the latest security update, so a pinned version would soon fail to install.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home upperhand \
    && install --directory --owner upperhand --mode 0700 /data
COPY --from=build /opt/upperhand /opt/upperhand
# With the data folder in the environment, `docker exec ... upperhand list` finds the admin key.
ENV PATH=/opt/upperhand/bin:$PATH UPPERHAND_DATA_DIR=/data UPPERHAND_PORT=8000
USER 10001
VOLUME /data
EXPOSE 8000
# Not /readyz: without its store the service still answers with fallback arms, and a restart
# would lose them.
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import os, urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:%s/healthz' % os.environ['UPPERHAND_PORT'])"]
CMD ["upperhand", "serve", "--host", "0.0.0.0", "--data-dir", "/data"]
