# Build from the repository's root: docker build -f deploy/Dockerfile -t copydesk .
FROM python:3.11-slim AS build
RUN python -m venv /opt/copydesk
WORKDIR /src
COPY requirements.lock ./
RUN /opt/copydesk/bin/pip install --no-cache-dir --no-deps --only-binary :all: -r requirements.lock
COPY pyproject.toml README.md ./
COPY services services
COPY shared shared
RUN /opt/copydesk/bin/pip install --no-cache-dir --no-deps . && /opt/copydesk/bin/pip check

FROM python:3.11-slim
# A PDF is refused if no font has one of its letters, and a source's title may be in any script.
# Tesseract reads scans.
RUN apt-get update && apt-get install -y --no-install-recommends \
    fonts-noto-core fonts-noto-cjk tesseract-ocr \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp copydesk \
    && install -d -o copydesk -g copydesk -m 700 /var/cache/copydesk
COPY --from=build /opt/copydesk /opt/copydesk
ENV PATH=/opt/copydesk/bin:$PATH PYTHONUNBUFFERED=1 OPENBLAS_NUM_THREADS=1 COPYDESK_CACHE_DIR=/var/cache/copydesk
USER 10001:10001
WORKDIR /tmp
ENTRYPOINT ["copydesk"]
