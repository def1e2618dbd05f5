# Build from the project's root: docker build -f docker/Dockerfile .
FROM python:3.14-slim AS build
RUN pip install --no-cache-dir uv && uv venv /opt/graphmem
COPY pyproject.toml README.md /source/
COPY graphmem /source/graphmem
COPY cypher /source/cypher
COPY pipelines/recipes /source/pipelines/recipes
RUN uv pip install --no-cache --compile-bytecode --python /opt/graphmem --torch-backend cpu '/source[mcp,pdf]'

FROM python:3.14-slim
RUN useradd --create-home --uid 10001 graphmem && install --directory --owner graphmem /home/graphmem/.cache
COPY --from=build /opt/graphmem /opt/graphmem
ENV PATH=/opt/graphmem/bin:$PATH GRAPHMEM_MANAGED=false
USER 10001
WORKDIR /home/graphmem
ENTRYPOINT ["graphmem"]
CMD ["worker"]
