# From the repository's root: docker build -f services/kge/Dockerfile -t consilience-kge .
# For a GPU, add --build-arg GROUP=kge-gpu, and call it consilience-kge-gpu.
ARG BASE=python:3.14-slim
FROM $BASE AS build
ARG PIP_NO_INDEX PIP_FIND_LINKS
ARG GROUP=kge
WORKDIR /source
COPY pyproject.toml constraints.txt ./
RUN python3 -m venv /opt/consilience && /opt/consilience/bin/pip install --upgrade 'pip>=25.1' \
    && /opt/consilience/bin/pip install --constraint constraints.txt --group $GROUP
COPY . .
RUN /opt/consilience/bin/pip install --no-deps . && /opt/consilience/bin/pip uninstall --yes pip

FROM $BASE
COPY --from=build /opt/consilience /opt/consilience
ENV PATH=/opt/consilience/bin:/usr/local/bin:/usr/bin:/bin HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba USER=consilience CONSILIENCE_DEVICE=cpu
USER 10001:10001
CMD ["python", "-m", "consilience_kge"]
