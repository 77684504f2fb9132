# From the repository's root: docker build -f workbench/Dockerfile -t consilience-workbench .
ARG BASE=python:3.14-slim
FROM $BASE AS build
ARG PIP_NO_INDEX PIP_FIND_LINKS
# Empty it for the CUDA build of torch.
ARG PIP_EXTRA_INDEX_URL=https://download.pytorch.org/whl/cpu
WORKDIR /source
COPY pyproject.toml constraints.txt ./
RUN python3 -m venv /opt/consilience && /opt/consilience/bin/pip install --upgrade 'pip>=25.1'
COPY . .
RUN /opt/consilience/bin/pip install --constraint constraints.txt . && /opt/consilience/bin/pip uninstall --yes pip

FROM $BASE
# LightGBM needs OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -r /var/lib/apt/lists
COPY --from=build /opt/consilience /opt/consilience
ENV PATH=/opt/consilience/bin:/usr/local/bin:/usr/bin:/bin HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba USER=consilience
USER 10001:10001
CMD ["consilience", "--help"]
