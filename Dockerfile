FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        antiword tesseract-ocr tesseract-ocr-eng tesseract-ocr-tur tesseract-ocr-vie \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir uv \
    && useradd --uid 10001 --create-home classmark \
    && install --directory --owner classmark --mode 0700 /data

# Build with EXTRAS="[cnn]" to add TensorFlow.
ARG EXTRAS=""
WORKDIR /source
COPY pyproject.toml README.md ./
COPY classifier classifier
COPY library library
COPY templates templates
COPY workers workers
RUN uv pip install --system --no-cache --compile-bytecode ".${EXTRAS}"

USER classmark
WORKDIR /data
ENV CLASSMARK_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["classmark"]
CMD ["serve", "--host", "0.0.0.0"]
