FROM python:3.11-slim

# For CUDA, build with --build-arg TORCH_INDEX=https://pypi.org/simple. That torch brings its own
# CUDA libraries, so the host needs only a driver.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

# On a GPU, Triton needs a C compiler.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev \
    && rm -r /var/lib/apt/lists/*
COPY constraints.txt /source/
RUN pip install --index-url "$TORCH_INDEX" "$(grep '^torch==' /source/constraints.txt)"
COPY . /source
RUN pip install --constraint /source/constraints.txt "/source[audio]" && rm -r /source

# Made here, so that volumes mounted on them belong to the user.
RUN useradd --create-home --uid 1000 rapback
USER rapback
WORKDIR /home/rapback
RUN mkdir -p .cache .local/share/rapback

EXPOSE 8750
# The first start downloads the models.
HEALTHCHECK --interval=15s --start-period=30m CMD ["python", "-c", \
    "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8750/healthz', timeout=5)"]
ENTRYPOINT ["rapback"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8750"]
