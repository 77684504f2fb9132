# From the repository's root: docker build -f services/paths/Dockerfile -t consilience-paths .
ARG BASE=python:3.14-slim
FROM $BASE AS build
ARG PIP_NO_INDEX PIP_FIND_LINKS
WORKDIR /source
COPY pyproject.toml constraints.txt ./
RUN python3 -m venv /opt/consilience && /opt/consilience/bin/pip install --upgrade 'pip>=25.1' \
    && /opt/consilience/bin/pip install --constraint constraints.txt --group paths
COPY . .
RUN /opt/consilience/bin/pip install --no-deps . && /opt/consilience/bin/pip uninstall --yes pip

FROM $BASE
COPY --from=build /opt/consilience /opt/consilience
ENV PATH=/opt/consilience/bin:/usr/local/bin:/usr/bin:/bin HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba USER=consilience
USER 10001:10001
CMD ["python", "-m", "consilience_paths"]
