# docker compose -f compose.yaml -f compose.cuda.yaml up
services:
  engine:
    build:
      args:
        TORCH_INDEX: https://pypi.org/simple
    gpus: all
