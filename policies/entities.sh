#!/bin/sh
# Rebuilds the shipped entities policy. Run from the repository root: sh policies/entities.sh PROXY_FOLDER
metaal train "$1/entities" \
    --env envs/entities.toml --method linear --episodes 24 --seed 0 \
    --held-out wikigold \
    --out metaal/policies/pretrained/entities.json --workers "${WORKERS:--1}"
